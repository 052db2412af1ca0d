package io.incremental.nifi.snowflake;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What guards a table or a view, read from its DDL. That needs no warehouse, and shows a policy even to a role that may
 * not see its name.
 *
 * @param policies each as its kind and column, such as {@code MASKING POLICY on "VAL"}
 * @param taggedColumns a column's tag may bring a masking policy with it
 * @param guardedColumns those with a policy or a tag of their own
 * @param words those of the statement before its query, outside any parentheses
 */
record Protection(Set<String> policies, Set<String> taggedColumns, Set<String> guardedColumns, List<String> words) {
    private static final Pattern TOKEN =
            Pattern.compile("(?s)'(?:[^'\\\\]++|\\\\.|'')*+'|\"(?:[^\"]++|\"\")*+\"|[\\w$#]++|\\S");
    private static final Set<String> KINDS =
            Set.of("MASKING", "PROJECTION", "ACCESS", "AGGREGATION", "JOIN", "PRIVACY", "LIFECYCLE");
    private static final String REMEDY =
            "Undo the change. Or revoke its readers' access, take the protection off, run again, and put both back.";

    /** The kind is GET_DDL's. TABLE also finds a view. */
    static List<Protection> of(final Warehouse warehouse, final String kind, final List<Relation> objects) {
        final List<String> names = objects.stream()
                .map(object -> warehouse.literal(object.toString()))
                .toList();
        return warehouse
                .read("Read Policies", "catalog/ddl", Map.of("kind", warehouse.literal(kind), "objects", names))
                .getFirst()
                .values()
                .stream()
                .map(ddl -> parse(String.valueOf(ddl)))
                .toList();
    }

    static Protection parse(final String ddl) {
        final Protection found = new Protection(new TreeSet<>(), new TreeSet<>(), new TreeSet<>(), new ArrayList<>());
        final Matcher tokens = TOKEN.matcher(ddl);
        int depth = 0;
        String before = "";
        String column = "";
        while (tokens.find()) {
            final String word = tokens.group().toUpperCase(Locale.ROOT);
            if (word.equals("(") || word.equals(")")) {
                depth += word.equals("(") ? 1 : -1;
            } else if (depth == 0 && word.equals("AS")) {
                break;
            } else if (depth == 1 && (before.equals("(") || before.equals(","))) {
                column = word.startsWith("\"") ? tokens.group() : Syntax.quote(word);
            } else if (word.equals("POLICY") && KINDS.contains(before)) {
                found.policies.add(
                        before.replace("ACCESS", "ROW ACCESS") + " POLICY" + (depth == 0 ? "" : " on " + column));
                if (depth > 0) {
                    found.guardedColumns.add(column);
                }
            } else if (depth == 1 && word.equals("TAG") && before.equals("WITH")) {
                found.taggedColumns.add(column);
                found.guardedColumns.add(column);
            } else if (depth == 0) {
                found.words.add(word);
            }
            before = word;
        }
        return found;
    }

    /** Whether the DDL starts with this word, as in CREATE OR REPLACE SECURE. */
    boolean is(final String modifier) {
        return words.size() > 3 && words.get(3).equals(modifier);
    }

    /** Whether OR REPLACE could uncover rows. COPY TAGS loses the tag of a column whose type changes. */
    boolean forbidsReplacing() {
        return !policies.isEmpty() || !taggedColumns.isEmpty();
    }

    /** To CREATE OR ALTER, a renamed column is one that is dropped with its policy, and a new one without. */
    void requireColumnsKept(final Warehouse warehouse, final Relation object, final Supplier<List<Column>> wanted) {
        if (guardedColumns.isEmpty()) {
            return;
        }
        warehouse.onWritten(() -> {
            final Set<String> lost = new TreeSet<>(guardedColumns);
            wanted.get().forEach(column -> lost.remove(Syntax.quote(column.name())));
            if (!lost.isEmpty()) {
                throw Failure.unsupported(
                        "%s would no longer have %s, whose policy or tag would not follow the values to another name."
                                .formatted(object, String.join(", ", lost)),
                        REMEDY);
            }
        });
    }

    /** The reason completes "The object must be replaced, because". */
    Failure refusal(final Relation object, final String reason) {
        final String held = Stream.concat(
                        policies.stream(), taggedColumns.stream().map(column -> "a tag on " + column))
                .collect(Collectors.joining(", "));
        return Failure.unsupported(
                "%s would have to be replaced, and so lose its protection (%s), because %s"
                        .formatted(object, held, reason),
                REMEDY);
    }

    Failure refusal(final Relation object, final StageFailure altering) {
        return refusal(object, "it cannot be altered: " + altering.explain().problem());
    }
}
