package io.incremental.nifi.processors;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.load.quality.Check;
import io.incremental.nifi.patterns.foreach.Items;
import io.incremental.nifi.sql.Durations;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name of a dynamic property that is a test, such as "warn accepted values STATUS".
 *
 * @param kind in lower case and without spaces
 * @param rest the columns, or for a test whose value lists them, any label
 */
record TestName(boolean warns, String kind, String rest) {
    private static final Pattern NAME = Pattern.compile("(?is)(warn[\\s_:.-]+)?(not[\\s_-]?null|unique"
            + "|accepted[\\s_-]?values|relationships?|freshness|query)(?:[\\s:.]+(.*))?");
    private static final Pattern PARENT = Pattern.compile("(?s)(.+?)\\(([^()]*)\\)");

    static TestName parse(final String name) {
        final Matcher parts = NAME.matcher(name.strip());
        if (!parts.matches()) {
            throw Failure.invalidSetting(
                    Failure.excerpt(name) + " is not the name of a test.",
                    "Start it with not null, unique, accepted values, relationship, freshness or query,"
                            + " as in not null = ID, NAME.");
        }
        return new TestName(
                parts.group(1) != null,
                parts.group(2).toLowerCase(Locale.ROOT).replaceAll("[^a-z]", ""),
                Objects.requireNonNullElse(parts.group(3), ""));
    }

    static boolean isQuery(final String name) {
        return NAME.matcher(name.strip()).matches() && parse(name).kind.equals("query");
    }

    /** The ready-made test that this name and the property's value describe. */
    Check check(final String value) {
        return switch (kind) {
            case "notnull" -> new Check.NotNull(listed(value, "not null = ID, NAME"));
            case "unique" -> new Check.Unique(listed(value, "unique = ID"));
            case "acceptedvalues" ->
                new Check.AcceptedValues(named(value, "accepted values STATUS = open, closed"), Items.values(value));
            case "relationship", "relationships" -> relationship(value);
            case "freshness" -> freshness(value);
            default -> throw incomplete("query totals = SELECT * FROM $this WHERE TOTAL < 0");
        };
    }

    private Check relationship(final String value) {
        final List<Identifier> columns = named(value, "relationship CUSTOMER_ID = CUSTOMERS (ID)");
        final Matcher parent = PARENT.matcher(value.strip());
        if (!parent.matches()) {
            return new Check.Relationship(columns, ObjectName.parse(value), columns);
        }
        final List<Identifier> others = Properties.someColumns(parent.group(2));
        if (others.size() != columns.size()) {
            throw Failure.invalidSetting(
                    Plural.format(
                            columns.size(),
                            "The name has %d {column|columns}, and the value %d.",
                            columns.size(),
                            others.size()),
                    "Name as many in each, in the same order.");
        }
        return new Check.Relationship(columns, ObjectName.parse(parent.group(1)), others);
    }

    private Check freshness(final String value) {
        final List<Identifier> columns = named(value, "freshness UPDATED_AT = 1 day");
        final String[] parts = value.split(",(?=\\s*\\p{Alpha})", 2);
        return new Check.Freshness(
                columns, Durations.require(parts[0]), parts.length > 1 ? Properties.zone(parts[1]) : "UTC");
    }

    /** The columns in the value, or in the name if the value is empty. */
    private List<Identifier> listed(final String value, final String example) {
        if (value.isBlank() && rest.isBlank()) {
            throw incomplete(example);
        }
        return Properties.someColumns(value.isBlank() ? rest : value);
    }

    /** The columns in the name, for a test whose value is something else. */
    private List<Identifier> named(final String value, final String example) {
        if (value.isBlank() || rest.isBlank()) {
            throw incomplete(example);
        }
        return Properties.someColumns(rest);
    }

    private static Failure incomplete(final String example) {
        return Failure.invalidSetting("The test lacks its columns or its value.", "Write it like this: " + example);
    }
}
