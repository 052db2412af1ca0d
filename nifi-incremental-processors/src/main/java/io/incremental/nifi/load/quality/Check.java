package io.incremental.nifi.load.quality;

import io.incremental.nifi.dialect.Clock;
import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A test, as the query for the rows that offend against it. */
public sealed interface Check {
    String query(Tested tested);

    /** What is wrong if the query has rows. */
    String finding(Tested tested);

    /** The columns that it names in the table under test. */
    default List<Identifier> names() {
        return List.of();
    }

    /** A user's query, as it is sent. */
    record Custom(String sql) implements Check {
        @Override
        public String query(final Tested tested) {
            // A dry run does not run the query, but still shows whether the warehouse accepts it.
            tested.context().onWritten(List::<Column>of, () -> tested.catalog().shape(sql));
            return sql;
        }

        @Override
        public String finding(final Tested tested) {
            return "The query returned rows";
        }
    }

    record NotNull(List<Identifier> names) implements Check {
        @Override
        public String query(final Tested tested) {
            final String anyNull = tested.columns(names).join(" OR ", column -> column + " IS NULL");
            return tested.context().render("test/not-null", Map.of("source", tested.source(), "anyNull", anyNull));
        }

        @Override
        public String finding(final Tested tested) {
            return "%s has NULL in %s".formatted(tested.source(), listed(names));
        }
    }

    /** NULLs are equal here, as they are in a business key. */
    record Unique(List<Identifier> names) implements Check {
        @Override
        public String query(final Tested tested) {
            final Columns key = tested.columns(names);
            return tested.context()
                    .render(
                            "test/unique",
                            Map.of(
                                    "source", tested.source(),
                                    "named",
                                            key.join(
                                                    ", ",
                                                    column -> tested.comparable(column, column.toString()) + " AS "
                                                            + column),
                                    "key", key.join(", ", column -> tested.comparable(column, column.toString()))));
        }

        @Override
        public String finding(final Tested tested) {
            return "%s has the same %s more than once".formatted(tested.source(), listed(names));
        }
    }

    record AcceptedValues(List<Identifier> names, List<String> values) implements Check {
        public AcceptedValues {
            if (values.isEmpty()) {
                throw Failure.invalidSetting("Accepted Values lists no value.", "List at least one.");
            }
        }

        @Override
        public String query(final Tested tested) {
            final String unaccepted = tested.columns(names)
                    .join(
                            " OR ",
                            column -> values.stream()
                                    .map(value -> literal(tested.context().dialect(), column, value))
                                    .collect(Collectors.joining(", ", column + " NOT IN (", ")")));
            return tested.context()
                    .render("test/accepted-values", Map.of("source", tested.source(), "unaccepted", unaccepted));
        }

        @Override
        public String finding(final Tested tested) {
            return "%s has values of %s that are not accepted".formatted(tested.source(), listed(names));
        }

        /** A cast to the column's type would round 1.5 to 2, and so accept what was not listed. */
        private static String literal(final Dialect dialect, final Column column, final String value) {
            return column.kind() == Kind.NUMBER && value.matches("[+-]?\\d+(\\.\\d+)?")
                    ? value
                    : dialect.literal(column, value);
        }
    }

    /** As with a foreign key, a row with a NULL in its columns refers to nothing. */
    record Relationship(List<Identifier> names, ObjectName parent, List<Identifier> parentNames) implements Check {
        @Override
        public String query(final Tested tested) {
            final Relation table = tested.context().resolve(parent);
            final Columns own = tested.columns(names);
            final List<Column> others = tested.catalog()
                    .describe(table)
                    .sourceColumns("Parent Table")
                    .require(parentNames, "Parent Columns", table)
                    .list();
            if (own.list().size() != others.size()) {
                throw Failure.invalidSetting(
                        Plural.format(
                                own.list().size(),
                                "Columns names %d {column|columns}, and Parent Columns %d.",
                                own.list().size(),
                                others.size()),
                        "Name as many in each, in the same order.");
            }
            final String match = IntStream.range(0, others.size())
                    .mapToObj(index -> others.get(index).of("p") + " = "
                            + own.list().get(index).of("c"))
                    .collect(Collectors.joining(" AND "));
            final String complete = own.join(" AND ", column -> column.of("c") + " IS NOT NULL");
            return tested.context()
                    .render(
                            "test/relationship",
                            Map.of("source", tested.source(), "parent", table, "match", match, "complete", complete));
        }

        @Override
        public String finding(final Tested tested) {
            return "%s has values of %s that are not in %s"
                    .formatted(tested.source(), listed(names), tested.context().resolve(parent));
        }
    }

    /** A table with no rows is not fresh. */
    record Freshness(List<Identifier> names, Duration age, String zone) implements Check {
        @Override
        public String query(final Tested tested) {
            final List<Column> columns = tested.columns(names).list();
            final Column column = columns.getFirst();
            if (columns.size() > 1 || !column.kind().isTemporal()) {
                throw Failure.invalidSetting(
                        "Columns is %s, but freshness needs one date or timestamp.".formatted(listed(names)),
                        "Name the column that holds the time of a row's arrival or last change.");
            }
            final Clock clock = tested.context().clock();
            final String oldest =
                    clock.asValueOf(column, clock.plusSeconds(clock.now(), "(-" + age.toSeconds() + ")"), zone);
            return tested.context()
                    .render("test/freshness", Map.of("source", tested.source(), "column", column, "oldest", oldest));
        }

        @Override
        public String finding(final Tested tested) {
            return "%s has no %s that is recent enough".formatted(tested.source(), listed(names));
        }
    }

    private static String listed(final List<Identifier> names) {
        return names.stream().map(Identifier::text).collect(Collectors.joining(", "));
    }
}
