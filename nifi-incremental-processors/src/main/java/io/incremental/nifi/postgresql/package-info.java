/** All that is particular to PostgreSQL, as a warehouse and as a source. */
@NullMarked
package io.incremental.nifi.postgresql;

import org.jspecify.annotations.NullMarked;
