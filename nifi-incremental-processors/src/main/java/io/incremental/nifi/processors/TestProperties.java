package io.incremental.nifi.processors;

import io.incremental.nifi.load.quality.Check;
import io.incremental.nifi.load.quality.NamedCheck;
import io.incremental.nifi.load.quality.QueryTests;
import io.incremental.nifi.load.quality.TestSuite;
import io.incremental.nifi.services.Validation;
import io.incremental.nifi.template.UserTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.nifi.components.PropertyDescriptor;

/** Tests as dynamic properties, such as {@code not null} = {@code ID, NAME}. SqlTest and the loads share them. */
final class TestProperties {
    static final String NAME = "A test: not null, unique <label>, accepted values <columns>, relationship <columns>,"
            + " freshness <column> or query <label>. With the word warn before it, it only warns";
    static final String VALUE = "In that order: columns; columns; the values; the parent table, perhaps with its"
            + " columns in brackets; an age, perhaps with a comma and a time zone; a SELECT of the offending"
            + " rows of $this";
    static final String BEFORE_COMMIT = "A test of the table as the load would leave it. If it fails, the load is"
            + " rolled back. A load that changes no rows is not tested. A query takes no Expression" + " Language.";

    static final PropertyDescriptor SAMPLE_SIZE = Properties.parsed(
                    "Sample Size",
                    "How many offending rows of each test the report shows, up to 100. With 0, no data leaves the"
                            + " warehouse's tables for the report.",
                    TestSuite::sampleSize)
            .required(true)
            .defaultValue("10")
            .build();

    private TestProperties() {}

    static PropertyDescriptor descriptor(final String name) {
        final PropertyDescriptor.Builder builder = TestName.isQuery(name)
                ? Properties.template(name, "A test: a SELECT of the rows that offend. $this is the table under test.")
                : Properties.parsed(
                        name, "A test.", value -> TestName.parse(name).check(value));
        return builder.addValidator((subject, input, context) -> Validation.of(subject, () -> {
                    final TestName test = TestName.parse(name);
                    if (input.isBlank()) {
                        test.check("");
                    }
                }))
                .dynamic(true)
                .build();
    }

    /** The names of the processor's dynamic properties, in the order in which their tests run. */
    static List<String> names(final Map<String, String> properties, final List<PropertyDescriptor> fixed) {
        return properties.keySet().stream()
                .filter(name ->
                        fixed.stream().noneMatch(property -> property.getName().equals(name)))
                .sorted()
                .toList();
    }

    static TestSuite suite(final Settings settings, final List<PropertyDescriptor> fixed) {
        return suite(settings, fixed, false, List.of(), List.of());
    }

    /** The given tests, and after them those of the dynamic properties. */
    static TestSuite suite(
            final Settings settings,
            final List<PropertyDescriptor> fixed,
            final boolean allWarn,
            final List<NamedCheck> givenChecks,
            final List<QueryTests> givenQueries) {
        final List<NamedCheck> checks = new ArrayList<>(givenChecks);
        final List<QueryTests> queries = new ArrayList<>(givenQueries);
        final Map<String, String> typed = settings.context().getAllProperties();
        for (final String name : names(typed, fixed)) {
            final TestName test = TestName.parse(name);
            final boolean warns = allWarn || test.warns();
            if (TestName.isQuery(name)) {
                queries.add(new QueryTests(
                        name, settings.get(descriptor(name), text -> UserTemplate.parse(name, text)), warns));
            } else {
                final Optional<Check> check =
                        Objects.requireNonNullElse(typed.get(name), "").isBlank()
                                ? Optional.of(test.check(""))
                                : settings.optional(descriptor(name), test::check);
                check.ifPresent(found -> checks.add(new NamedCheck(name, found, warns)));
            }
        }
        return new TestSuite(checks, queries, settings.get(SAMPLE_SIZE, TestSuite::sampleSize));
    }
}
