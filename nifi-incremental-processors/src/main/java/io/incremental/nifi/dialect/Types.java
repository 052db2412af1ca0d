package io.incremental.nifi.dialect;

import io.incremental.nifi.sql.Kind;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;

/** A warehouse's column types. */
public interface Types {
    Kind kindOf(String type);

    /** The type of a query's column, spelled as the catalog spells it. */
    default String resultType(final ResultSetMetaData metadata, final int column) throws SQLException {
        return metadata.getColumnTypeName(column);
    }
}
