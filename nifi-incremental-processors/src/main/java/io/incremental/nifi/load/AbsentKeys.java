package io.incremental.nifi.load;

import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.dialect.KeyMatch;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.Map;
import java.util.Optional;

/** The keys that lists have deleted, kept as tombstones or among a history's versions, so that they can return. */
public final class AbsentKeys {
    private static final String ABSENT = Absence.codes(Absence.UNLISTED, Absence.VANISHED);

    private final Warehouse warehouse;
    private final LoadTables tables;
    private final Columns versions;
    private final Columns remembered;
    private final Optional<Tombstones> tombstones;
    private final Relation store;
    private final String code;

    /** @param remembered the key by which tombstones are kept */
    AbsentKeys(
            final Warehouse warehouse,
            final LoadTables tables,
            final Columns remembered,
            final Columns versions,
            final boolean history) {
        this.warehouse = warehouse;
        this.tables = tables;
        this.versions = versions;
        this.remembered = remembered;
        this.tombstones = history
                ? Optional.empty()
                : Optional.of(
                        new Tombstones(warehouse, tables.tombstones(), remembered, versions, Optional.empty(), false));
        this.store = (history ? tables.versions() : tables.tombstones()).name();
        this.code = history ? "INCR_STEP" : "INCR_ABSENCE";
    }

    public void define() {
        tombstones.ifPresent(table -> {
            table.define();
            final Column absence = Tombstones.absence(warehouse.syntax());
            if (!tables.tombstones().columns().has(absence)) {
                new Tables(warehouse).addColumn(store, absence);
                adopt(table);
            }
        });
    }

    /** SQL that counts the keys that no list has had again. */
    public String count() {
        return "(SELECT COUNT(*) FROM %s WHERE %s IN (%s))".formatted(store, code, ABSENT);
    }

    /** Lets the keys that the list has again return with the next load that reads them. */
    public void relist(final Columns key, final String sourceKeys) {
        if (tombstones.isPresent() && !key.without(remembered).isEmpty()) {
            return;
        }
        long relisted = 0;
        for (final KeyMatch match : warehouse.expressions().keyMatches(key)) {
            relisted += warehouse.write(
                    "Release Listed Keys",
                    "reconcile/relist",
                    Map.of(
                            "table", store,
                            "code", code,
                            "relisted", Absence.codes(Absence.RELISTED),
                            "absent", ABSENT,
                            "source", tables.source().name(),
                            "sourceKeys", sourceKeys,
                            "match", match));
        }
        if (relisted > 0) {
            final Columns known = remembered.plus(versions);
            tables.departures(warehouse)
                    .returning(
                            "(SELECT %s FROM %s WHERE %s = %s)"
                                    .formatted(known, store, code, Absence.codes(Absence.RELISTED)),
                            known);
        }
    }

    public void remember(final Relation changes, final Absence absence, final long deleted) {
        tombstones.ifPresent(table -> {
            table.remember(changes, absence).forEach(warehouse.executor()::write);
            table.maintainIndexes(deleted);
        });
    }

    /** Deletes from before the table had INCR_ABSENCE. Its log says which of them came from a key list. */
    private void adopt(final Tombstones into) {
        final String unlisted = Absence.codes(Absence.UNLISTED);
        final Relation log = tables.log().name();
        if (tables.tombstones().exists()) {
            warehouse.write(
                    "Mark Earlier Deletes",
                    "reconcile/adopt",
                    Map.of("table", store, "log", log, "unlisted", unlisted));
        }
        final Columns columns = tables.table().columns();
        if (!DeleteRules.hasFlag(columns)) {
            return;
        }
        final Columns kept = remembered.plus(versions);
        final String sequence = SystemColumn.LOAD_SEQUENCE
                .in(columns)
                .map(column -> column.of("t"))
                .orElse("NULL");
        final String flagged = warehouse.render(
                "reconcile/flagged",
                Map.of("columns", kept, "table", tables.table().name(), "log", log, "sequence", sequence));
        warehouse
                .executor()
                .write(into.inserting("Remember Earlier Flags", "(\n%s\n) AS flagged".formatted(flagged), unlisted));
    }
}
