package io.incremental.nifi.processors;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.template.UserTemplate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.PropertyValue;
import org.apache.nifi.context.PropertyContext;
import org.jspecify.annotations.Nullable;

/**
 * A processor's properties for one flow file. A failure names the property.
 *
 * @param journal is told of each property that an expression leaves unset
 */
record Settings(PropertyContext context, Map<String, String> attributes, Journal journal) {

    /** The attribute that an expression starts from, with or without quotes. A function has brackets after its name. */
    private static final Pattern ATTRIBUTE =
            Pattern.compile("\\$\\{\\s*+(?:['\"]([^'\"]++)['\"]|([^\\s:(){}$'\"]++))\\s*+[:}]");

    Settings(final PropertyContext context, final Map<String, String> attributes) {
        this(context, attributes, new Journal(""));
    }

    Settings reportingTo(final Journal report) {
        return new Settings(context, attributes, report);
    }
    /** Empty if the property is blank, or is optional and has an expression that gives blank text. */
    <T> Optional<T> optional(final PropertyDescriptor property, final Function<String, T> parser) {
        final Optional<T> value = parse(property, parser);
        if (value.isEmpty() && !typed(property).isEmpty()) {
            if (property.isRequired()) {
                throw empty(property);
            }
            noteUnset(property);
        }
        return value;
    }

    <T> T get(final PropertyDescriptor property, final Function<String, T> parser) {
        return parse(property, parser).orElseThrow(() -> empty(property));
    }

    ObjectName name(final PropertyDescriptor property) {
        return get(property, ObjectName::parse);
    }

    @Nullable
    ObjectName optionalName(final PropertyDescriptor property) {
        return optional(property, ObjectName::parse).orElse(null);
    }

    List<Identifier> columns(final PropertyDescriptor property) {
        return optional(property, Properties::someColumns).orElse(List.of());
    }

    @Nullable
    UserTemplate template(final PropertyDescriptor property) {
        return optional(
                        property,
                        text -> UserTemplate.parse(property.getName(), text, TypedText.of(context, property, text)))
                .orElse(null);
    }

    boolean flag(final PropertyDescriptor property) {
        return get(property, Boolean::parseBoolean);
    }

    private <T> Optional<T> parse(final PropertyDescriptor property, final Function<String, T> parser) {
        final PropertyValue value = context.getProperty(property);
        final String text = (property.isExpressionLanguageSupported()
                        ? value.evaluateAttributeExpressions(attributes)
                        : value)
                .getValue();
        try {
            return text == null || text.isBlank() ? Optional.empty() : Optional.of(parser.apply(text));
        } catch (final Failure e) {
            throw Failure.located(property.getName(), 0, e);
        }
    }

    private String typed(final PropertyDescriptor property) {
        return Objects.requireNonNullElse(context.getAllProperties().get(property.getName()), "")
                .strip();
    }

    private Failure empty(final PropertyDescriptor property) {
        return typed(property).isEmpty()
                ? Failure.invalidSetting(property.getName() + " is empty.", "Set it.")
                : Failure.invalidSetting(
                        emptyExpression(property) + ".",
                        "Correct the expression, or set the attribute or parameter that it names.");
    }

    /** An attribute that is there, but blank, was meant so. One that is missing may be a typing error. */
    private void noteUnset(final PropertyDescriptor property) {
        final String note = emptyExpression(property) + ", so the property is left unset.";
        ATTRIBUTE
                .matcher(typed(property))
                .results()
                .map(found -> found.group(1) == null ? found.group(2) : found.group(1))
                .filter(name -> !attributes.containsKey(name))
                .findFirst()
                .ifPresentOrElse(
                        name -> journal.warn(
                                "%s The flow file has no attribute %s. If that is meant, give it as blank text."
                                        .formatted(note, Failure.excerpt(name))),
                        () -> journal.inform(note));
    }

    private String emptyExpression(final PropertyDescriptor property) {
        return "%s is %s, which is empty for this flow file"
                .formatted(property.getName(), Failure.excerpt(typed(property)));
    }
}
