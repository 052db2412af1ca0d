/** Records the changes to a table with triggers or by comparison, on the warehouses that have no streams. */
@NullMarked
package io.incremental.nifi.capture;

import org.jspecify.annotations.NullMarked;
