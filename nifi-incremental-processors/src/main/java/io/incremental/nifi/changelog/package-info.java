/** Reading a source's log of changes through Debezium's embedded engine, in no database's terms. */
@NullMarked
package io.incremental.nifi.changelog;

import org.jspecify.annotations.NullMarked;
