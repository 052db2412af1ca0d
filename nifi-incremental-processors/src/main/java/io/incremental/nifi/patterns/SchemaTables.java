package io.incremental.nifi.patterns;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.BookkeepingSchema;
import io.incremental.nifi.bookkeeping.LogPositions;
import io.incremental.nifi.bookkeeping.ReplicatedTables;
import io.incremental.nifi.bookkeeping.RunHistory;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.source.Vendors;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of a schema whose names match, read from JDBC metadata so that any database can be listed. */
public record SchemaTables(ObjectName schema, Pattern included, Pattern excluded) {
    public static final Pattern NOTHING = Pattern.compile("(?!)");

    private static final Set<String> TYPES = Set.of("TABLE", "BASE TABLE", "PARTITIONED TABLE");
    /** The bookkeeping tables that single processors keep, beside those of every load. */
    private static final List<String> OTHER_ROLES = List.of("STREAM", "KEYS", "INPUTS", "EDITS", "DECLARED");

    /** The readers of a capture that dynamic tables share. It is named after its source, which may be elsewhere. */
    private static final Pattern SHARED_CAPTURE = Pattern.compile("(?is)(.*__CHANGES_[0-9A-F]{8})__READERS");
    /** Those that change capture may keep beside a table of changes. */
    private static final List<String> CAPTURE_ROLES = List.of("SEEN", "KEPT");
    /** Names are compared in upper case, because the schema may be any database's. */
    private static final Syntax UPPER_CASE = new Syntax("", Syntax.Casing.UPPER, Set.of());

    private static final Set<String> SHARED =
            Set.of("EXTRACT_AUDIT", "RUN_SQL__LOG", ReplicatedTables.NAME, LogPositions.NAME, RunHistory.DEFAULT_NAME);

    /** Patterns between commas, in which * and % stand for any text and ? for one character. */
    public static Pattern patterns(final String typed) {
        final String regex = Pattern.compile("[,;\\v]")
                .splitAsStream(typed)
                .map(pattern -> pattern.strip()
                        .replaceAll("[*%]+", "*")
                        .codePoints()
                        .mapToObj(letter -> switch (letter) {
                            case '*' -> ".*";
                            case '?' -> ".";
                            default -> Pattern.quote(Character.toString(letter));
                        })
                        .collect(Collectors.joining()))
                .collect(Collectors.joining("|"));
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL);
    }

    /**
     * The tables that were found.
     *
     * @param qualifier the exact name of the schema, after that of its database if one was typed
     */
    public record Found(List<String> qualifier, List<String> tables) {
        public String schema() {
            return qualifier.getLast();
        }

        public Relation name(final String table) {
            return new Relation(
                    Stream.concat(qualifier.stream(), Stream.of(table)).toList());
        }
    }

    public static Failure unlisted(final SQLException cause) {
        return new Failure(
                ErrorCode.TRANSIENT,
                "The tables could not be listed: %s.".formatted(cause.getMessage()),
                "Check that the database is up and the schema may be read, then send the flow file again.",
                cause);
    }

    public boolean chooses(final String table) {
        return included.matcher(table).matches() && !excluded.matcher(table).matches();
    }

    /** Each table as the fields of an item. */
    public List<Map<String, String>> list(final Connection connection, final Journal journal) throws SQLException {
        final Found found = find(connection, journal, "Schema", "Table Pattern");
        return found.tables().stream()
                .map(table -> {
                    final Map<String, String> fields = new LinkedHashMap<>();
                    fields.put("table", table);
                    fields.put("schema", found.schema());
                    fields.put("source", found.name(table).toString());
                    return fields;
                })
                .toList();
    }

    /** Messages name the properties that gave the schema and the patterns. */
    public Found find(
            final Connection connection,
            final Journal journal,
            final String schemaProperty,
            final String patternProperty)
            throws SQLException {
        final DatabaseMetaData metadata = connection.getMetaData();
        final List<Identifier> parts = schema.parts();
        // MySQL and MariaDB call their schemas catalogs.
        final boolean hasSchemas = metadata.supportsSchemasInTableDefinitions();
        final String catalog = hasSchemas && parts.size() == 1
                ? connection.getCatalog()
                : choose(schemaProperty, parts.getFirst(), names(metadata.getCatalogs()));
        final List<String> schemas = hasSchemas ? names(metadata.getSchemas(catalog, null)) : List.of();
        final String owner = hasSchemas ? choose(schemaProperty, parts.getLast(), schemas) : catalog;
        final Set<String> tables = tables(metadata, catalog, hasSchemas ? owner : null);
        final Set<String> known = new HashSet<>(tables);
        for (final String other : schemas) {
            if (other.equalsIgnoreCase(new Relation(List.of(owner))
                    .derived(UPPER_CASE, BookkeepingSchema.ROLE)
                    .name())) {
                known.addAll(tables(metadata, catalog, other));
            }
        }
        final Set<String> bookkeeping = bookkeeping(known);
        tables.removeIf(name -> !chooses(name));
        leaveOut(tables, name -> bookkeeping.contains(name.toUpperCase(Locale.ROOT)), "bookkeeping tables", journal);
        final Set<String> partitions = Vendors.of(metadata).partitions(connection, owner);
        leaveOut(tables, partitions::contains, "partitions, whose rows are in their parent tables", journal);
        if (tables.isEmpty()) {
            journal.warn("No table of %s matches %s.".formatted(Syntax.quote(owner), patternProperty));
        }
        return new Found(
                parts.size() > 1 && hasSchemas ? List.of(catalog, owner) : List.of(owner), List.copyOf(tables));
    }

    private static Set<String> tables(
            final DatabaseMetaData metadata, final String catalog, final @Nullable String schema) throws SQLException {
        final Set<String> tables = new TreeSet<>();
        try (ResultSet rows = metadata.getTables(catalog, schema, "%", null)) {
            while (rows.next()) {
                final String name = rows.getString("TABLE_NAME");
                if ((schema == null || schema.equals(rows.getString("TABLE_SCHEM")))
                        && TYPES.contains(String.valueOf(rows.getString("TABLE_TYPE")))) {
                    tables.add(name);
                }
            }
        }
        return tables;
    }

    private static void leaveOut(
            final Set<String> tables, final Predicate<String> which, final String kind, final Journal journal) {
        final int before = tables.size();
        if (tables.removeIf(which)) {
            journal.inform("The list leaves out %d %s.".formatted(before - tables.size(), kind));
        }
    }

    /** In upper case. An ending alone proves nothing: a loaded table has a log, and a sequence table a counter. */
    private static Set<String> bookkeeping(final Set<String> tables) {
        final Set<String> all = tables.stream().map(UPPER_CASE::fold).collect(Collectors.toSet());
        final Set<String> found = new HashSet<>(SHARED);
        final Predicate<Relation> exists = table -> all.contains(UPPER_CASE.fold(table.name()));
        final Consumer<Relation> add = table -> found.add(UPPER_CASE.fold(table.name()));
        for (final String name : tables) {
            final Relation table = new Relation(List.of(name));
            if (exists.test(table.derived(UPPER_CASE, Bookkeeping.LOADS.name()))) {
                Stream.of(Bookkeeping.values()).forEach(kind -> add.accept(table.derived(UPPER_CASE, kind.name())));
                OTHER_ROLES.forEach(role -> add.accept(table.derived(UPPER_CASE, role)));
                OTHER_ROLES.forEach(role -> CAPTURE_ROLES.forEach(
                        own -> add.accept(table.derived(UPPER_CASE, role).derived(UPPER_CASE, own))));
            }
            final Matcher shared = SHARED_CAPTURE.matcher(name);
            if (shared.matches()) {
                final Relation capture = new Relation(List.of(shared.group(1)));
                add.accept(capture);
                Stream.concat(Stream.of("LOG", "READERS"), CAPTURE_ROLES.stream())
                        .forEach(role -> add.accept(capture.derived(UPPER_CASE, role)));
            }
            if (exists.test(table.derived(UPPER_CASE, "COUNTER"))) {
                add.accept(table);
                Stream.of("COUNTER", "EVENTS", RunHistory.ROLE)
                        .forEach(role -> add.accept(table.derived(UPPER_CASE, role)));
            }
        }
        return found;
    }

    private static List<String> names(final ResultSet results) throws SQLException {
        try (results) {
            final List<String> names = new ArrayList<>();
            while (results.next()) {
                names.add(results.getString(1));
            }
            return names;
        }
    }

    private static String choose(final String property, final Identifier typed, final List<String> names) {
        final List<String> alike = names.stream()
                .filter(name -> typed.quoted() ? name.equals(typed.text()) : name.equalsIgnoreCase(typed.text()))
                .distinct()
                .toList();
        if (alike.size() != 1) {
            throw new Failure(
                    ErrorCode.MISSING_OBJECT,
                    "%s names %s, which %s."
                            .formatted(
                                    property,
                                    Failure.excerpt(typed.text()),
                                    alike.isEmpty()
                                            ? "does not exist or is not visible"
                                            : "exists in several spellings"),
                    "Correct the name or grant access to it. A name in double quotes is exact.");
        }
        return alike.getFirst();
    }
}
