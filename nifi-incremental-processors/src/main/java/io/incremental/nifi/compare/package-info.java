/** Finds the rows in which a table differs from its source, and repairs them. */
@NullMarked
package io.incremental.nifi.compare;

import org.jspecify.annotations.NullMarked;
