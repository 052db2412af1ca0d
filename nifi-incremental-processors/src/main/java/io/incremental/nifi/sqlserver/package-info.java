/** SQL Server as a source. */
@NullMarked
package io.incremental.nifi.sqlserver;

import org.jspecify.annotations.NullMarked;
