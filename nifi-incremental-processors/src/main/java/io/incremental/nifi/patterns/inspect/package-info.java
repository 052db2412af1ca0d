/** Reads a table and its bookkeeping for a page. It writes nothing. */
@NullMarked
package io.incremental.nifi.patterns.inspect;

import org.jspecify.annotations.NullMarked;
