/** The contracts for following a table's changes, and the parts that warehouses share to meet them. */
@NullMarked
package io.incremental.nifi.capture;

import org.jspecify.annotations.NullMarked;
