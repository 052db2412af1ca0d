package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The source that each label in a table's SOURCE_SUFFIX stands for. Its comment holds a digest of each row, so the
 * catalog look-up that a run makes anyway shows whether anything has changed.
 */
public record BranchTable(Warehouse warehouse, Description found) {
    private static final int DIGEST_LENGTH = 12;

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
            stamp(List.of());
        } else {
            warehouse.define(name(), () -> new Tables(warehouse).create("Create Branch Table", name(), columns()));
        }
    }

    public List<Entry> read() {
        return warehouse.read("Read Branch Sources", "branch/read", Map.of("table", name())).stream()
                .map(row -> new Entry(row.text(0), row.text(1), row.text(2)))
                .toList();
    }

    public void write(final List<Entry> entries) {
        final TableSql sql = new TableSql(warehouse, name());
        sql.delete("Forget Branch Sources", "TRUE");
        if (!entries.isEmpty()) {
            sql.insert(
                    "Record Branch Sources",
                    columns(),
                    entries.stream()
                            .map(entry -> Stream.of(entry.suffix(), entry.source(), entry.view())
                                    .map(warehouse::literal)
                                    .collect(Collectors.joining(", "))));
        }
    }

    /** Puts the entries' digests into the table's comment. Call it once they are committed. */
    public void stamp(final List<Entry> entries) {
        final String digests = entries.stream().map(Entry::digest).collect(Collectors.joining(" "));
        warehouse.define(name(), () -> new TableSql(warehouse, name()).stamp("Stamp Branch Table", digests));
    }

    /** The statement by which a user gives a branch another source, or none. */
    public String reassignment(final Entry entry, final String source) {
        return "UPDATE %s SET SOURCE_NAME = %s WHERE SOURCE_NAME = %s"
                .formatted(name(), warehouse.literal(source), warehouse.literal(entry.source()));
    }

    private Columns columns() {
        return new Layout(warehouse.syntax())
                .text("SOURCE_SUFFIX", "SOURCE_NAME", "VIEW_NAME")
                .versioned();
    }
}
