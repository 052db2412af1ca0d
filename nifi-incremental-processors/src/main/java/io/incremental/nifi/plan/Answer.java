package io.incremental.nifi.plan;

import io.incremental.nifi.error.Failure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** What a user's query returned, as text. */
public record Answer(List<String> columns, List<Row> rows) {
    /** Each row as parameters. Names are in lower case, because warehouses fold them differently. NULL is empty. */
    public List<Map<String, String>> asParameters() {
        final List<String> names =
                columns.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
        if (Set.copyOf(names).size() < names.size()) {
            throw Failure.invalidTemplate(
                    "Two of the query's columns have the same name: %s."
                            .formatted(Failure.excerpt(String.join(", ", names))),
                    "Name each column with AS.");
        }
        return rows.stream()
                .map(row -> {
                    final Map<String, String> fields = new LinkedHashMap<>();
                    IntStream.range(0, names.size()).forEach(column -> fields.put(names.get(column), row.text(column)));
                    return fields;
                })
                .toList();
    }
}
