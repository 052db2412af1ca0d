/** All that is particular to Snowflake, as a warehouse and as a source. */
@NullMarked
package io.incremental.nifi.snowflake;

import org.jspecify.annotations.NullMarked;
