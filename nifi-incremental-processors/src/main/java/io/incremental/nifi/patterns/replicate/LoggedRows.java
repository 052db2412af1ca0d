package io.incremental.nifi.patterns.replicate;

import io.incremental.nifi.bulk.RowStream;
import io.incremental.nifi.bulk.Unfit;
import io.incremental.nifi.changelog.Changes;
import io.incremental.nifi.changelog.RawValues;
import io.incremental.nifi.changelog.Spool;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.source.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The last change of each of a table's keys, as rows for the warehouse. A row that the log does not spell out exactly
 * is read from its table by its key: one with an unchanged TOAST value, or with a value or type that Debezium would
 * change.
 */
final class LoggedRows {
    private static final int KEYS_PER_QUERY = 1000;
    /** Past so many, comparing the table is quicker. */
    private static final int MOST_REREADS = 200_000;

    private final SourceDatabase source;
    private final SourceTable table;
    private final Spool spool;
    private final List<Value> values;
    private final List<Value> key;
    private final List<List<String>> rereads = new ArrayList<>();

    /** Says that the table has to be compared after all. The reason follows "because". */
    static final class Unsuited extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Unsuited(final String reason) {
            super(reason, null, false, false);
        }
    }

    /** A column, its place in the log's rows or keys, and what turns its raw value into the warehouse's text. */
    private record Value(
            SourceColumn column, int place, Optional<UnaryOperator<String>> decoder, UnaryOperator<String> check) {
        @Nullable
        String of(final List<@Nullable String> raws) {
            final String raw = place < 0 || decoder.isEmpty() ? RawValues.UNREADABLE : raws.get(place);
            if (raw == null || raw.equals(RawValues.UNREADABLE)) {
                return raw;
            }
            final String text = decoder.orElseThrow().apply(raw);
            try {
                return text.equals(RawValues.UNREADABLE) ? text : check.apply(text);
            } catch (final Unfit e) {
                // The query then fails on it, or has another type chosen for the column.
                return RawValues.UNREADABLE;
            }
        }
    }

    LoggedRows(
            final SourceDatabase source,
            final SourceTable table,
            final Spool spool,
            final Function<SourceColumn, Optional<UnaryOperator<String>>> decoders) {
        this.source = source;
        this.table = table;
        this.spool = spool;
        final Changes.Fields fields = spool.fields();
        if (!Set.copyOf(fields.key()).equals(Set.copyOf(table.primaryKey()))) {
            throw new Unsuited("the log does not name its rows by their primary key");
        }
        final BiFunction<SourceColumn, List<String>, Value> value = (column, names) ->
                new Value(column, names.indexOf(column.name()), decoders.apply(column), source.check(table, column));
        this.values = table.columns().stream()
                .map(column -> value.apply(column, fields.columns()))
                .toList();
        this.key = table.columns().stream()
                .filter(column -> fields.key().contains(column.name()))
                .map(column -> value.apply(column, fields.key()))
                .toList();
    }

    /** Send these before {@link #sendGoneKeys}. */
    long sendRows(final RowStream stream) {
        final AtomicLong count = new AtomicLong();
        final List<@Nullable String> texts = new ArrayList<>();
        rereads.clear();
        spool.forEachLast((final List<@Nullable String> rawKey, final @Nullable List<@Nullable String> row) -> {
            if (row == null) {
                return;
            }
            texts.clear();
            for (final Value value : values) {
                texts.add(value.of(row));
            }
            if (!texts.contains(RawValues.UNREADABLE)) {
                texts.forEach(stream::field);
                stream.endRow();
                count.incrementAndGet();
            } else if (rereads.size() < MOST_REREADS) {
                rereads.add(keyOf(rawKey));
            } else {
                throw new Unsuited("more than %d of its changed rows have to be read from it".formatted(MOST_REREADS));
            }
        });
        for (int first = 0; first < rereads.size(); first += KEYS_PER_QUERY) {
            final String filter = among(rereads.subList(first, Math.min(rereads.size(), first + KEYS_PER_QUERY)));
            count.addAndGet(source.rows(table, table.columns(), filter, false).send(stream));
        }
        return count.get();
    }

    /** A row that was read from the table may have been deleted since its change. */
    long sendGoneKeys(final RowStream stream) {
        final AtomicLong count = new AtomicLong();
        final Consumer<List<String>> send = parts -> {
            parts.forEach(stream::field);
            stream.endRow();
            count.incrementAndGet();
        };
        rereads.forEach(send);
        spool.forEachLast((final List<@Nullable String> rawKey, final @Nullable List<@Nullable String> row) -> {
            if (row == null) {
                send.accept(keyOf(rawKey));
            }
        });
        return count.get();
    }

    private List<String> keyOf(final List<@Nullable String> raws) {
        final List<String> parts = new ArrayList<>();
        for (final Value part : key) {
            final String text = part.of(raws);
            if (text == null || text.equals(RawValues.UNREADABLE)) {
                throw new Unsuited("the log does not give its key %s exactly"
                        .formatted(part.column().name()));
            }
            parts.add(text);
        }
        return parts;
    }

    private String among(final List<List<String>> keys) {
        final String columns = key.stream().map(part -> part.column().sql()).collect(Collectors.joining(", "));
        return keys.stream()
                .map(parts -> IntStream.range(0, parts.size())
                        .mapToObj(index -> source.literal(key.get(index).column(), parts.get(index)))
                        .collect(Collectors.joining(", ", "(", ")")))
                .collect(Collectors.joining(", ", "(" + columns + ") IN (", ")"));
    }
}
