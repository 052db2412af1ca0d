/** CompareTables: reports, and can repair, the difference between two tables. */
@NullMarked
package io.incremental.nifi.patterns.compare;

import org.jspecify.annotations.NullMarked;
