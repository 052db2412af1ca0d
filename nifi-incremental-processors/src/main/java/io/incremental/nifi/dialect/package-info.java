/** What every warehouse must say about its names, types, expressions and driver. */
@NullMarked
package io.incremental.nifi.dialect;

import org.jspecify.annotations.NullMarked;
