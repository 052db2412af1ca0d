package io.incremental.nifi.processors;

import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.context.PropertyContext;
import org.jspecify.annotations.Nullable;

/** A property's text with its NiFi parameters still in it, so that a new value is not taken for new SQL. */
final class TypedText {
    private static final Pattern REFERENCE = Pattern.compile("#\\{[^{}]+}");
    /** Names, numbers, text and lists of them. A parameter that holds more is a part of the query. */
    private static final Pattern VALUE = Pattern.compile(
            "(?isU)(?!.*\\b(?:select|from|where|join|and|or|not|is|like|between|case|as)\\b)[\\w\\s.,:/'\"+-]*");

    private TypedText() {}

    /** NiFi's API gives only the text with the values filled in, so this reads the framework's objects by name. */
    static String of(final PropertyContext context, final PropertyDescriptor property, final String filled) {
        try {
            return raw(context, property) instanceof String typed ? withoutValues(typed, filled) : filled;
        } catch (final ReflectiveOperationException | IllegalArgumentException | ClassCastException e) {
            return filled;
        }
    }

    /** The pages plan with the context of the last validation. */
    private static @Nullable Object raw(final PropertyContext context, final PropertyDescriptor property)
            throws ReflectiveOperationException {
        if (context instanceof ValidationContext) {
            final Object configured = ((Map<?, ?>) FieldUtils.readField(context, "properties", true)).get(property);
            return configured == null ? null : MethodUtils.invokeMethod(configured, true, "getRawValue");
        }
        return MethodUtils.invokeMethod(
                FieldUtils.readField(context, "procNode", true), true, "getRawPropertyValue", property);
    }

    /** Verify may have been given other text than was saved, which then stands as it is. */
    static String withoutValues(final String typed, final String filled) {
        final String[] parts = REFERENCE.splitWithDelimiters(typed, -1);
        if (parts.length == 1 || !filled.startsWith(parts[0]) || !filled.endsWith(parts[parts.length - 1])) {
            return filled;
        }
        final StringBuilder text = new StringBuilder(parts[0]);
        int position = parts[0].length();
        for (int index = 1; index < parts.length; index += 2) {
            final String after = parts[index + 1];
            final int end =
                    index + 2 == parts.length ? filled.length() - after.length() : filled.indexOf(after, position);
            if (end < position) {
                return filled;
            }
            final String value = filled.substring(position, end);
            text.append(VALUE.matcher(value).matches() ? parts[index] : value).append(after);
            position = end + after.length();
        }
        return text.toString();
    }
}
