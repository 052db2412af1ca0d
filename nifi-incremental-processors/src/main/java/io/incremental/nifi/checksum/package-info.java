/** Row hashes that are the same in every kind of database. */
@NullMarked
package io.incremental.nifi.checksum;

import org.jspecify.annotations.NullMarked;
