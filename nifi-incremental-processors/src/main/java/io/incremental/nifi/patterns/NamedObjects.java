package io.incremental.nifi.patterns;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables and views that a query names after FROM or JOIN. Some of the names may be its own subqueries. */
public final class NamedObjects {
    private static final String PART = "(?:\"(?:[^\"]|\"\")++\"|[\\p{L}_][\\p{L}\\p{N}_$]*+)";
    private static final String NAME = PART + "(?:\\." + PART + "){0,2}+(?![.(])";

    /** Comments, text, and the other uses of FROM match too, so that they are passed over. */
    private static final Pattern MENTION =
            Pattern.compile("(?isU)--[^\\n]*+|/\\*.*?\\*/|'[^']*+'|\"[^\"]*+\"|\\$\\$.*?\\$\\$"
                    + "|\\bDISTINCT\\s+FROM\\b"
                    + "|\\b(?:EXTRACT|TRIM|SUBSTRING|OVERLAY)\\s*\\((?:[^()]|\\([^()]*+\\))*?\\bFROM\\b"
                    + "|\\b(?:FROM|JOIN)\\s+(?!LATERAL\\b)(" + NAME + ")");

    private NamedObjects() {}

    /** The source counts wherever the query names it. */
    public static List<Relation> in(final Warehouse warehouse, final String sql, final @Nullable Relation source) {
        return Stream.concat(
                        MENTION.matcher(sql)
                                .results()
                                .flatMap(found -> Stream.ofNullable(found.group(1)))
                                .flatMap(name -> resolve(warehouse, name).stream()),
                        Stream.ofNullable(source).filter(name -> name.isNamedIn(sql)))
                .distinct()
                .toList();
    }

    /** A subquery's name may not be a valid one for a table, as on a connection with no default schema. */
    private static Optional<Relation> resolve(final Warehouse warehouse, final String name) {
        try {
            return Optional.of(warehouse.resolve(ObjectName.parse(name)));
        } catch (final Failure e) {
            return Optional.empty();
        }
    }
}
