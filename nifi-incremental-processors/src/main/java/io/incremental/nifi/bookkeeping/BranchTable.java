package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The source that each label in a table's SOURCE_SUFFIX stands for. Its comment sums its rows up, so that the look-up
 * which a run makes anyway shows that nothing has changed.
 */
public final class BranchTable {
    private static final int DIGEST_LENGTH = 12;
    private static final List<String> TEXTS = List.of("SOURCE_SUFFIX", "SOURCE_NAME", "VIEW_NAME");

    private final Warehouse warehouse;
    private final Description found;

    /**
     * One source and its label.
     *
     * @param suffix empty for rows that have no label
     * @param source empty if the user has said that no source continues the branch
     * @param view the incremental view that read the source
     */
    public record Entry(String suffix, String source, String view) {
        public Entry labelled(final String other) {
            return new Entry(other, source, view);
        }

        private String digest() {
            return Digest.of(suffix, source).substring(0, DIGEST_LENGTH);
        }
    }

    public BranchTable(final Warehouse warehouse, final Description found) {
        this.warehouse = warehouse;
        this.found = found;
    }

    public Relation name() {
        return found.name();
    }

    public boolean exists() {
        return found.exists();
    }

    /** Whether the table is known to hold these sources under these labels. */
    public boolean holds(final List<Entry> entries) {
        final List<String> digests =
                List.of(found.stamp().map(ViewStamp::digest).orElse("").split(" "));
        return entries.stream().map(Entry::digest).allMatch(digests::contains);
    }

    /** Creates the table, or empties its comment: not every warehouse can change that together with the rows. */
    public void open() {
        if (found.exists()) {
            sumUp(List.of());
            return;
        }
        final Columns columns = columns();
        warehouse.define(name(), () -> new Tables(warehouse).create("Create Branch Table", name(), columns));
    }

    public List<Entry> read() {
        return warehouse.read("Read Branch Sources", "branch/read", Map.of("table", name())).stream()
                .map(row -> new Entry(row.text(0), row.text(1), row.text(2)))
                .toList();
    }

    public void write(final List<Entry> entries) {
        warehouse.write("Forget Branch Sources", "table/delete", Map.of("table", name(), "filter", "TRUE"));
        final String rows = entries.stream()
                .map(entry -> "SELECT %s, %s, %s, %d"
                        .formatted(
                                warehouse.literal(entry.suffix()),
                                warehouse.literal(entry.source()),
                                warehouse.literal(entry.view()),
                                Format.VERSION))
                .collect(Collectors.joining("\nUNION ALL\n"));
        if (!entries.isEmpty()) {
            warehouse.write(
                    "Record Branch Sources",
                    "table/insert-select",
                    Map.of("table", name(), "columns", columns(), "query", rows));
        }
    }

    /** Call it once the entries are committed. */
    public void sumUp(final List<Entry> entries) {
        final String digests = entries.stream().map(Entry::digest).collect(Collectors.joining(" "));
        final String comment = warehouse.literal(Json.write(ViewStamp.ofDefinition(digests)));
        warehouse.define(
                name(),
                () -> warehouse.write(
                        "Stamp Branch Table", "refresh/comment", Map.of("table", name(), "comment", comment)));
    }

    /** The statement by which a user gives a branch another source, or none. */
    public String reassignment(final Entry entry, final String source) {
        return "UPDATE %s SET SOURCE_NAME = %s WHERE SOURCE_NAME = %s"
                .formatted(name(), warehouse.literal(source), warehouse.literal(entry.source()));
    }

    private Columns columns() {
        final Syntax syntax = warehouse.syntax();
        return new Columns(
                        syntax,
                        TEXTS.stream()
                                .map(name -> Format.column(syntax, name, Format.TEXT))
                                .toList())
                .plus(Format.column(syntax, "FORMAT_VERSION", Format.NUMBER));
    }
}
