package io.incremental.nifi.catalog;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The keys that a table declares, as the catalog or the driver lists them. */
public record Constraints(Warehouse warehouse, Relation table) {

    private interface Keys {
        ResultSet of(DatabaseMetaData metadata, String database, String schema, String name) throws SQLException;
    }

    public List<String> primaryKey() {
        return warehouse
                .dialect()
                .extension(Listing.class)
                .map(listing -> listing.primaryKey(warehouse, table))
                .orElseGet(() -> list(DatabaseMetaData::getPrimaryKeys, "TABLE_NAME", "COLUMN_NAME"));
    }

    /** Whether deleting a row can fail, or delete others.  */
    public boolean isReferenced() {
        return warehouse.dialect().enforcesKeys()
                && !list(DatabaseMetaData::getExportedKeys, "PKTABLE_NAME", "FKTABLE_NAME")
                        .isEmpty();
    }

    /** Some drivers take the name for a pattern, so each row's own is compared. */
    private List<String> list(final Keys keys, final String tableField, final String field) {
        final List<String> names = table.identity().reversed();
        final List<String> values = new ArrayList<>();
        try (ResultSet rows = keys.of(
                warehouse.connection().getMetaData(),
                names.size() > 2 ? names.get(2) : warehouse.connection().getCatalog(),
                names.get(1),
                names.getFirst())) {
            while (rows.next()) {
                if (warehouse.syntax().sameName(names.getFirst(), rows.getString(tableField))) {
                    values.add(rows.getString(field));
                }
            }
        } catch (final SQLException e) {
            throw new Failure(
                    ErrorCode.TRANSIENT,
                    "The keys of %s could not be read: %s.".formatted(table, e.getMessage()),
                    "Send the flow file again: that is safe.",
                    e);
        }
        return values;
    }
}
