package io.incremental.nifi.template;

import io.incremental.nifi.error.Failure;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.velocity.runtime.directive.ForeachScope;
import org.apache.velocity.util.introspection.Info;
import org.apache.velocity.util.introspection.Uberspect;
import org.apache.velocity.util.introspection.VelMethod;
import org.apache.velocity.util.introspection.VelPropertyGet;
import org.apache.velocity.util.introspection.VelPropertySet;
import org.jspecify.annotations.Nullable;

/** Every property and method that a user's template can reach. Nothing here uses reflection. */
final class AllowedMembers implements Uberspect {
    private static final String TEXT_REMEDY = "A parameter has .number, .identifier and .list. To follow a variable"
            + " with a dot or a bracket in SQL, put it in braces: ${source}.id.";

    @Override
    public void init() {
        // There is nothing to prepare.
    }

    @Override
    public Iterator<?> getIterator(final Object target, final Info info) {
        return elements(target)
                .orElseThrow(() -> Failure.invalidTemplate(
                        "#foreach needs a list.", "Write $parameters.name.list, ['A', 'B'] or [1..3]."))
                .stream()
                .peek(element -> Sandbox.current().countPass())
                .iterator();
    }

    @Override
    public VelPropertyGet getPropertyGet(final Object target, final String name, final Info info) {
        return new Member(name, arguments -> property(target, name));
    }

    @Override
    public VelMethod getMethod(final Object target, final String name, final Object[] values, final Info info) {
        return new Member(name, arguments -> call(target, name, arguments));
    }

    @Override
    public VelPropertySet getPropertySet(final Object target, final String name, final Object value, final Info info) {
        throw Failure.invalidTemplate(
                "#set cannot change ." + name + ".", "Set a variable of your own: #set($name = ...).");
    }

    private static @Nullable Object property(final Object target, final String name) {
        return switch (target) {
            case Variables variables -> variables.parameter(name);
            case Value.Text text when name.equals("number") -> TypedForms.number(text);
            case Value.Text text
            when name.equals("identifier") ->
                TypedForms.identifier(text, Sandbox.current().syntax());
            case Value.Text text when name.equals("list") -> TypedForms.list(text);
            case Map<?, ?> map when map.containsKey(name) -> map.get(name);
            default -> call(target, name, List.of());
        };
    }

    private static @Nullable Object call(final Object target, final String name, final List<?> arguments) {
        final String signature = name + "/" + arguments.size();
        final List<String> texts =
                arguments.stream().map(Sandbox.current()::reveal).toList();
        return switch (target) {
            case Rendering ignored -> new Value.Stage(StageHeading.of(texts));
            case Variables variables
            when !texts.isEmpty() -> onParameter(variables.parameter(texts.getFirst()), signature, texts);
            case Value.Text text -> onText(text.raw(), signature, texts, raw -> new Value.Text(text.label(), raw));
            case String text
            when text.indexOf(Markers.OPEN) < 0 -> onText(Markers.restore(text), signature, texts, raw -> raw);
            // What is made from a string with a parameter in it must be escaped like a parameter.
            case String text ->
                onText(
                        Sandbox.current().reveal(text),
                        signature,
                        texts,
                        raw -> new Value.Text("A string that holds a parameter", raw));
            case ForeachScope loop -> onLoop(loop, signature);
            case Map<?, ?> map -> onMap(map, signature, texts);
            default ->
                elements(target).map(list -> onList(list, signature, texts)).orElse(null);
        };
    }

    private static @Nullable Object onParameter(
            final Value parameter, final String signature, final List<String> arguments) {
        final boolean absent = parameter instanceof Value.Absent;
        return switch (signature) {
            case "has/1" -> !absent;
            case "get/1" -> parameter;
            case "get/2" -> absent ? new Value.Text(parameter.label(), arguments.getLast()) : parameter;
            default -> null;
        };
    }

    private static @Nullable Object onText(
            final String text,
            final String signature,
            final List<String> arguments,
            final Function<String, Object> wrap) {
        return switch (signature) {
            case "toUpperCase/0" -> wrap.apply(text.toUpperCase(Locale.ROOT));
            case "toLowerCase/0" -> wrap.apply(text.toLowerCase(Locale.ROOT));
            case "trim/0" -> wrap.apply(text.strip());
            case "isEmpty/0" -> text.isEmpty();
            case "contains/1" -> text.contains(arguments.getFirst());
            case "startsWith/1" -> text.startsWith(arguments.getFirst());
            case "endsWith/1" -> text.endsWith(arguments.getFirst());
            case "equals/1" -> text.equals(arguments.getFirst());
            case "equalsIgnoreCase/1" -> text.equalsIgnoreCase(arguments.getFirst());
            default -> null;
        };
    }

    private static @Nullable Object onList(final List<?> list, final String signature, final List<String> arguments) {
        return switch (signature) {
            case "size/0" -> list.size();
            case "isEmpty/0" -> list.isEmpty();
            case "contains/1" ->
                list.stream().map(Sandbox.current()::reveal).anyMatch(arguments.getFirst()::equalsIgnoreCase);
            case "get/1" -> element(list, arguments.getFirst());
            default -> null;
        };
    }

    private static Object element(final List<?> list, final String index) {
        if (!index.matches("\\d{1,9}") || Integer.parseInt(index) >= list.size()) {
            throw Failure.invalidTemplate(
                    "A list of " + list.size() + " has no item " + Failure.excerpt(index) + ".",
                    "Count from 0, and test .size() first.");
        }
        return list.get(Integer.parseInt(index));
    }

    private static @Nullable Object onMap(final Map<?, ?> map, final String signature, final List<String> arguments) {
        return switch (signature) {
            case "keySet/0" -> new ArrayList<>(map.keySet());
            case "containsKey/1" -> map.containsKey(arguments.getFirst());
            case "get/1" ->
                Optional.ofNullable(map.get(arguments.getFirst()))
                        .orElseThrow(() -> Failure.invalidTemplate(
                                "A map has no key " + Failure.excerpt(arguments.getFirst()) + ".",
                                "Test .containsKey() first."));
            default -> null;
        };
    }

    private static @Nullable Object onLoop(final ForeachScope loop, final String signature) {
        return switch (signature) {
            case "index/0" -> loop.getIndex();
            case "count/0" -> loop.getCount();
            case "first/0" -> loop.isFirst();
            case "last/0" -> loop.isLast();
            case "hasNext/0" -> loop.hasNext();
            case "parent/0" -> loop.getParent();
            default -> null;
        };
    }

    private static Optional<List<?>> elements(final Object target) {
        return switch (target) {
            case Value.Absent absent -> throw absent.failure().get();
            case Value.Items list -> Optional.of(list.items());
            case List<?> list -> Optional.of(list);
            default -> Optional.empty();
        };
    }

    /** The body gives null for a member that is not allowed. */
    private record Member(String name, Function<List<?>, @Nullable Object> body) implements VelMethod, VelPropertyGet {
        @Override
        public Object invoke(final Object target) {
            return invoke(target, new Object[0]);
        }

        @Override
        public Object invoke(final Object target, final Object[] arguments) {
            final Object result = body.apply(Arrays.asList(arguments));
            if (result == null) {
                throw Failure.invalidTemplate("." + name + " is not available here.", TEXT_REMEDY);
            }
            return result;
        }

        @Override
        public boolean isCacheable() {
            return false;
        }

        @Override
        public String getMethodName() {
            return name;
        }

        @Override
        public @Nullable Method getMethod() {
            return null;
        }

        @Override
        public Class<?> getReturnType() {
            return Object.class;
        }
    }
}
