package io.incremental.nifi.load;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a change log's operation column, which holds either codes or a yes-or-no flag. */
public final class Operations {
    private static final List<String> YES = List.of("TRUE", "T", "YES", "Y", "1");
    private static final List<String> NO = List.of("FALSE", "F", "NO", "N", "0");

    private final Syntax syntax;
    private final Column column;
    private final List<String> deletes;
    private final List<String> live;
    private final boolean flag;

    public Operations(final Column column, final DeleteRules rules, final Syntax syntax) {
        this.syntax = syntax;
        this.column = column;
        final List<String> given = rules.deleteValues();
        final List<String> givenLive = concat(rules.insertValues(), rules.updateValues());
        final boolean isBoolean = column.type().equalsIgnoreCase("BOOLEAN");
        final boolean yesDeletes = given.isEmpty() ? isBoolean : YES.containsAll(given);
        flag = (isBoolean || givenLive.isEmpty()) && (yesDeletes || (!given.isEmpty() && NO.containsAll(given)));
        if (flag) {
            deletes = yesDeletes ? YES : NO;
            live = yesDeletes ? NO : YES;
            return;
        }
        deletes = given.isEmpty() ? usual(givenLive, "D", "DELETE") : given;
        live = concat(
                rules.insertValues().isEmpty() ? usual(deletes, "I", "INSERT") : rules.insertValues(),
                rules.updateValues().isEmpty() ? usual(deletes, "U", "UPDATE") : rules.updateValues());
        if (live.stream().anyMatch(deletes::contains)) {
            throw Failure.invalidSetting(
                    "Delete Value shares a code with Insert Value or Update Value.", "Give each code one meaning.");
        }
    }

    public Column column() {
        return column;
    }

    /** SQL that gives 1 for a delete, 0 for an insert or update, and NULL for an unknown code. */
    public String isDelete() {
        final String code = "UPPER(TRIM(CAST(%s AS VARCHAR)))".formatted(column);
        return "CASE WHEN %s IN (%s) THEN 1 WHEN %s IN (%s)%s THEN 0 END"
                .formatted(code, literals(deletes), code, literals(live), flag ? " OR " + column + " IS NULL" : "");
    }

    /** The failure for a load that met an unknown code. It looks one up, to name it. */
    public Failure unknown(final Warehouse warehouse, final Relation source, final String rows) {
        return unknown(source.toString(), findUnknown(warehouse, rows).orElse("NULL"));
    }

    /** Fails if the rows, an item of a FROM clause, hold an unknown code. */
    public void requireKnown(final Warehouse warehouse, final String rows, final String origin) {
        findUnknown(warehouse, rows).ifPresent(value -> {
            throw unknown(origin, value);
        });
    }

    private Optional<String> findUnknown(final Warehouse warehouse, final String rows) {
        return warehouse
                .readBack(
                        "Find Unknown Operation",
                        "merge/unknown",
                        Map.of("source", rows, "column", column, "isDelete", isDelete()))
                .stream()
                .map(row -> row.optional(0) == null ? "NULL" : Failure.excerpt(row.text(0)))
                .findFirst();
    }

    private Failure unknown(final String source, final String value) {
        return Failure.badData(
                "The operation column %s of %s holds the unknown value %s.".formatted(column, source, value),
                ("The known ones are %s. Correct the row, or add its value to Insert Value, Update Value"
                                + " or Delete Value.")
                        .formatted(String.join(", ", concat(live, deletes))));
    }

    private String literals(final List<String> values) {
        return values.isEmpty() ? "NULL" : values.stream().map(syntax::literal).collect(Collectors.joining(", "));
    }

    private static List<String> usual(final List<String> taken, final String... values) {
        return Arrays.stream(values).filter(value -> !taken.contains(value)).toList();
    }

    private static List<String> concat(final List<String> first, final List<String> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }
}
