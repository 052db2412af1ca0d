package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import java.util.Map;

/** Keeps a table that was merged by one key from being merged by another, which would leave rows doubled or missing. */
record KeyGuard(Target target, LoadTables tables) {
    private static final String END = "/";

    /** What the digest in the hybrid view's stamp begins with. */
    String prefix() {
        return prefix(Map.of());
    }

    private String prefix(final Map<String, String> formerNames) {
        return Digest.of(target.key(tables).names().stream()
                        .map(name -> formerNames.getOrDefault(name, name))
                        .sorted()
                        .toArray(String[]::new))
                + END;
    }

    /** The view's stamp says which key filled the table. Without one, the rows must at least be unique by this key. */
    void check(final Description view) {
        if (!tables.table().exists()) {
            return;
        }
        final Columns key = target.key(tables);
        final Tables all = new Tables(target.context());
        final String repeated = "(SELECT 1 AS FOUND FROM %s GROUP BY %s HAVING COUNT(*) > 1) AS repeated"
                .formatted(target.table(), key);
        final boolean otherKey = view.stamp()
                .map(ViewStamp::digest)
                .filter(digest -> digest.contains(END))
                .map(digest -> !digest.startsWith(prefix())
                        && !digest.startsWith(prefix(target.formerNames()))
                        && all.hasRows(target.table()))
                .orElseGet(() -> key.without(tables.table().columns()).isEmpty()
                        ? all.anyRow("Look For Repeated Keys", repeated, "TRUE")
                        : all.hasRows(target.table()));
        if (otherKey) {
            throw Failure.invalidSetting(
                    "Business Key is %s, and the rows of %s were not merged by that key."
                            .formatted(key, target.table()),
                    "Restore the key, or name a new table and view. If the source still has every row, Undeploy with"
                            + " Drop Table With Rows, and Deploy.");
        }
    }
}
