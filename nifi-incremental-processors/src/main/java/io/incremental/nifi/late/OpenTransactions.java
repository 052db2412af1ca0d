package io.incremental.nifi.late;

import io.incremental.nifi.plan.Row;
import java.util.List;
import java.util.stream.Stream;

/**
 * The transactions that a PostgreSQL server shows as open.
 *
 * @param names those to wait for
 * @param prepared those among them that have left their session, and so have changed their name
 * @param horizon on a standby, the id before which all of the primary's transactions have ended
 */
public record OpenTransactions(List<String> names, List<String> prepared, long horizon) {
    public static final String STAGE = "Look For Open Transactions";
    public static final String TEMPLATE = "source/open-transactions";

    private static final String PREPARED = "prepared ";
    private static final String BEFORE = "before ";

    /** Reads the rows of the template. */
    public static OpenTransactions of(final List<Row> rows) {
        final List<String> names = rows.stream()
                .flatMap(row -> Stream.ofNullable(row.optional(0)))
                .sorted()
                .toList();
        return new OpenTransactions(
                names,
                names.stream().filter(name -> name.startsWith(PREPARED)).toList(),
                rows.stream().mapToLong(row -> row.number(1)).max().orElse(0));
    }

    boolean includes(final String name) {
        return name.startsWith(BEFORE)
                ? horizon > 0 && horizon < Long.parseLong(name.substring(BEFORE.length()))
                : names.contains(name);
    }
}
