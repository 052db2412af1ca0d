/** Tests of a table's rows, for SqlTest and for loads that test before they commit. */
@NullMarked
package io.incremental.nifi.load.quality;

import org.jspecify.annotations.NullMarked;
