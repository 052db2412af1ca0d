/** ReplicateDatabase: keeps a schema's tables equal to another database's. */
@NullMarked
package io.incremental.nifi.patterns.replicate;

import org.jspecify.annotations.NullMarked;
