package io.incremental.nifi.patterns.foreach;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.run.Item;
import io.incremental.nifi.run.RunError;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;

/** Reads items as people type them. An item is its fields by name, in order. */
public final class Items {
    private static final Pattern VALUE =
            Pattern.compile("\\G[\\h\\v,;]*+(?:'((?:[^']|'')*+)'\\h*+(?=[,;\\v]|$)|((?:\"[^\"]*+\"|[^,;\\v\"])++))");
    private static final Pattern BRACKETED = Pattern.compile("(?s)\\(([^()]*)\\)");
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();
    private static final int MAX_NAME_LENGTH = 60;

    private Items() {}

    /** Values between commas, semicolons or line breaks. Double quotes stay, because they make a SQL name exact. */
    public static List<Map<String, String>> ofList(final String field, final String typed) {
        if (isJson(typed)) {
            return ofJson(field, typed);
        }
        final List<String> values = values(typed);
        requireOneSpelling(values);
        return values.stream().map(item -> Map.of(field, item)).toList();
    }

    /** The values of a list, or of a JSON array. */
    public static List<String> values(final String typed) {
        if (isJson(typed)) {
            return ofJson("", typed).stream()
                    .flatMap(item -> item.values().stream())
                    .toList();
        }
        final String text = typed.replaceAll("\\h", " ").strip();
        final Matcher bracketed = BRACKETED.matcher(text);
        final String list = bracketed.matches() ? bracketed.group(1) : text;
        final Matcher value = VALUE.matcher(list);
        final List<String> values = new ArrayList<>();
        int end = 0;
        while (value.find()) {
            values.add(
                    value.group(1) == null
                            ? value.group(2).strip()
                            : value.group(1).replace("''", "'"));
            end = value.end();
        }
        if (list.indexOf('"', end) >= 0) {
            throw Failure.invalidSetting("A double quote in the list is never closed.", "Close it, or use JSON.");
        }
        requireCount(values.size());
        return values;
    }

    /** An array of objects, whose members are fields, or of plain values, which get the field's name. */
    public static List<Map<String, String>> ofJson(final String field, final String typed) {
        final JsonNode root;
        try {
            root = JSON.readTree(typed);
        } catch (final JsonProcessingException e) {
            throw notItems(e.getOriginalMessage());
        }
        if (!root.isArray()) {
            throw notItems("It is not an array");
        }
        requireCount(root.size());
        final List<Map<String, String>> items = new ArrayList<>();
        for (final JsonNode element : root) {
            if (element.isNull() || element.isArray() || (element.isObject() && element.isEmpty())) {
                throw notItems("Item %d is %s".formatted(items.size() + 1, Failure.excerpt(element.toString())));
            }
            final Map<String, String> fields = new LinkedHashMap<>();
            element.properties().forEach(member -> fields.put(member.getKey().strip(), text(member.getValue())));
            items.add(element.isObject() ? fields : Map.of(field, text(element)));
        }
        return items;
    }

    public static void requireCount(final int count) {
        if (count > Item.MAX_COUNT) {
            throw Failure.limitExceeded(
                    "There are more than %d items, which is the limit.".formatted(Item.MAX_COUNT),
                    "Split them over several jobs.");
        }
    }

    /** What reports call each item: its first field, and its number too if that is not enough. */
    public static List<String> names(final List<Map<String, String>> items) {
        final List<String> firsts = items.stream()
                .map(item -> RunError.tidy(item.values().iterator().next()).strip())
                .map(first -> first.length() > MAX_NAME_LENGTH ? first.substring(0, MAX_NAME_LENGTH) + "..." : first)
                .toList();
        final Map<String, Long> uses =
                firsts.stream().collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
        return IntStream.range(0, items.size())
                .mapToObj(index -> {
                    final String first = firsts.get(index);
                    return uses.getOrDefault(first, 0L) == 1 && !first.isEmpty()
                            ? first
                            : (first + " #" + (index + 1)).strip();
                })
                .toList();
    }

    private static boolean isJson(final String typed) {
        return typed.strip().startsWith("[") || typed.strip().startsWith("{");
    }

    /** Two spellings of one table's name would be two loads of it. */
    private static void requireOneSpelling(final List<String> values) {
        final Map<String, String> spellings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (final String value : values) {
            final String earlier = spellings.putIfAbsent(value, value);
            if (earlier != null && !earlier.equals(value) && !value.contains("\"")) {
                throw Failure.invalidSetting(
                        "The items %s and %s differ only in case."
                                .formatted(Failure.excerpt(earlier), Failure.excerpt(value)),
                        "Remove one. If they are different items, list them as JSON.");
            }
        }
    }

    /** An array of plain values becomes a list with commas, as properties such as Business Key take it. */
    private static String text(final JsonNode value) {
        final List<JsonNode> elements =
                StreamSupport.stream(value.spliterator(), false).toList();
        if (value.isArray()
                && elements.stream()
                        .allMatch(element ->
                                element.isValueNode() && !element.asText().contains(","))) {
            return elements.stream().map(Items::text).collect(Collectors.joining(","));
        }
        return value.isContainerNode() ? value.toString() : value.asText("");
    }

    private static Failure notItems(final String reason) {
        return Failure.invalidSetting(
                "The JSON is not a list of items: %s.".formatted(reason),
                "Write an array such as [{\"table\": \"ORDERS\", \"key\": \"ID\"}] or [\"ORDERS\", \"ITEMS\"].");
    }
}
