/** A table that is declared by a query: the warehouse's own dynamic table, or one that each run refreshes. */
@NullMarked
package io.incremental.nifi.patterns.dynamic;

import org.jspecify.annotations.NullMarked;
