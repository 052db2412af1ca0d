package io.incremental.nifi.patterns;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.BookkeepingSchema;
import io.incremental.nifi.bookkeeping.LogPositions;
import io.incremental.nifi.bookkeeping.ReplicatedTables;
import io.incremental.nifi.bookkeeping.RunHistory;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells this bundle's bookkeeping tables from the users' tables in a schema of any database. */
final class BookkeepingNames {
    /** The bookkeeping tables that single processors keep, beside those of every load. */
    private static final List<String> OTHER_ROLES =
            List.of("STREAM", "KEYS", "INPUTS", "EDITS", "INCR_TOTALS", "DECLARED");

    /** The readers of a capture that dynamic tables share. It is named after its source, which may be elsewhere. */
    private static final Pattern SHARED_CAPTURE = Pattern.compile("(?is)(.*__CHANGES_[0-9A-F]{8})__READERS");

    /** Those that change capture may keep beside a table of changes. */
    private static final List<String> CAPTURE_ROLES = List.of("SEEN", "KEPT");

    /** Names are compared in upper case, because the schema may be any database's. */
    private static final Syntax UPPER_CASE = new Syntax("", Syntax.Casing.UPPER, Set.of());

    private static final Set<String> SHARED =
            Set.of("EXTRACT_AUDIT", "RUN_SQL__LOG", ReplicatedTables.NAME, LogPositions.NAME, RunHistory.DEFAULT_NAME);

    private final Set<String> found = new HashSet<>();

    /**
     * A name alone proves nothing. A loaded table has a log, and a sequence table a counter, and those have a format
     * version.
     *
     * @param versioned the tables that have the column {@link #versionColumn}, here and in the bookkeeping schema
     */
    BookkeepingNames(final Set<String> tables, final Set<String> versioned) {
        final Set<String> ours = versioned.stream().map(UPPER_CASE::fold).collect(Collectors.toSet());
        SHARED.stream().filter(ours::contains).forEach(found::add);
        for (final String name : tables) {
            final Relation table = new Relation(List.of(name));
            if (ours.contains(upper(table.derived(UPPER_CASE, Bookkeeping.LOADS.name())))) {
                add(
                        table,
                        Stream.of(Bookkeeping.values()).map(Bookkeeping::name).toList());
                add(table, OTHER_ROLES);
                OTHER_ROLES.forEach(role -> add(table.derived(UPPER_CASE, role), CAPTURE_ROLES));
            }
            final Matcher shared = SHARED_CAPTURE.matcher(name);
            if (shared.matches()) {
                final Relation capture = new Relation(List.of(shared.group(1)));
                found.add(upper(capture));
                add(capture, List.of("LOG", "READERS"));
                add(capture, CAPTURE_ROLES);
            }
            if (ours.contains(upper(table.derived(UPPER_CASE, "COUNTER")))) {
                found.add(upper(table));
                add(table, List.of("COUNTER", "EVENTS", RunHistory.ROLE));
            }
        }
    }

    static String versionColumn(final DatabaseMetaData metadata) throws SQLException {
        return metadata.storesLowerCaseIdentifiers() ? "format_version" : "FORMAT_VERSION";
    }

    /** Whether the other schema is the one that may hold this schema's bookkeeping. */
    static boolean keptIn(final String schema, final String other) {
        return other.equalsIgnoreCase(new Relation(List.of(schema))
                .derived(UPPER_CASE, BookkeepingSchema.ROLE)
                .name());
    }

    boolean contains(final String table) {
        return found.contains(UPPER_CASE.fold(table));
    }

    private void add(final Relation table, final List<String> roles) {
        roles.forEach(role -> found.add(upper(table.derived(UPPER_CASE, role))));
    }

    private static String upper(final Relation table) {
        return UPPER_CASE.fold(table.name());
    }
}
