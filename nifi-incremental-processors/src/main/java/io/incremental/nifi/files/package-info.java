/** Reads files as people save them, without changing a value. */
@NullMarked
package io.incremental.nifi.files;

import org.jspecify.annotations.NullMarked;
