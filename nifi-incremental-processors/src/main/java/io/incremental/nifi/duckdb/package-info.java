/** All that is particular to DuckDB, as a warehouse and as a source. */
@NullMarked
package io.incremental.nifi.duckdb;

import org.jspecify.annotations.NullMarked;
