/** Finds the rows that arrive behind a watermark, by comparing ranges of a source with what they held before. */
@NullMarked
package io.incremental.nifi.late;

import org.jspecify.annotations.NullMarked;
