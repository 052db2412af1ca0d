package io.incremental.nifi.processors;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.template.UserTemplate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.PropertyValue;
import org.apache.nifi.context.PropertyContext;
import org.jspecify.annotations.Nullable;

/** A processor's properties for one flow file. A failure names the property. */
record Settings(PropertyContext context, Map<String, String> attributes, boolean blankParameters) {

    Settings(final PropertyContext context, final Map<String, String> attributes) {
        this(context, attributes, false);
    }

    /** Lets a parameter that is given, but blank, leave a property unset, so that items can differ in what they use. */
    Settings allowingBlankParameters() {
        return new Settings(context, attributes, true);
    }
    /** Empty if the property is blank. An expression that gives nothing is a failure: it is likely a typing error. */
    <T> Optional<T> optional(final PropertyDescriptor property, final Function<String, T> parser) {
        final PropertyValue value = context.getProperty(property);
        final String text = (property.isExpressionLanguageSupported()
                        ? value.evaluateAttributeExpressions(attributes)
                        : value)
                .getValue();
        if (text == null || text.isBlank()) {
            final String typed = context.getAllProperties().get(property.getName());
            if (typed == null || typed.isBlank() || (blankParameters && namesBlankParameter(typed))) {
                return Optional.empty();
            }
            throw Failure.invalidSetting(
                    "%s is %s, which is empty for this flow file."
                            .formatted(property.getName(), Failure.excerpt(typed)),
                    "Correct the expression, or set the attribute or parameter that it names.");
        }
        try {
            return Optional.of(parser.apply(text));
        } catch (final Failure e) {
            throw Failure.located(property.getName(), 0, e);
        }
    }

    <T> T get(final PropertyDescriptor property, final Function<String, T> parser) {
        return optional(property, parser)
                .orElseThrow(() -> Failure.invalidSetting(property.getName() + " is empty.", "Set it."));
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
        return optional(property, text -> UserTemplate.parse(property.getName(), text))
                .orElse(null);
    }

    boolean flag(final PropertyDescriptor property) {
        return get(property, Boolean::parseBoolean);
    }

    private boolean namesBlankParameter(final String typed) {
        return attributes.keySet().stream()
                .anyMatch(name -> name.startsWith(RunAttributes.PARAMETER)
                        && typed.strip().equals("${" + name + "}"));
    }
}
