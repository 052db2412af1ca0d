package io.incremental.nifi.patterns;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.NoUpstream;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Logic;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

public final class Sources {
    private Sources() {}

    /** The source that the user named, or else the object that the upstream processor made. */
    public static Relation resolve(
            final Warehouse warehouse, final Lineage lineage, final @Nullable ObjectName named, final String property) {
        final Relation source = named == null ? lineage.source() : warehouse.resolve(named);
        if (source == null) {
            throw new NoUpstream(property);
        }
        if (named == null) {
            new Catalog(warehouse, lineage).requireRenamed(source);
        }
        warehouse.journal().trail().read(source);
        return source;
    }

    /** What is known about a source's rows, which is nothing unless this run made it. */
    public static Lineage.Feed feed(final Warehouse warehouse, final Lineage lineage, final Relation source) {
        final Relation upstream = lineage.source();
        if (upstream != null && upstream.matches(warehouse.syntax(), source)) {
            return lineage.feed();
        }
        return lineage.views().stream()
                .filter(view -> view.name().matches(warehouse.syntax(), source))
                .map(Lineage.View::feed)
                .findFirst()
                .orElse(Lineage.Feed.PLAIN);
    }

    /** The user's SQL may read anything, so its branches are unknown. It is taken to pass the upstream window on. */
    public static Lineage.Feed feed(
            final Warehouse warehouse,
            final Lineage lineage,
            final Relation view,
            final @Nullable Relation source,
            final String sql) {
        final List<Lineage.Feed> read = lineage.views().stream()
                .filter(other -> !other.name().equals(view) && other.name().isNamedIn(sql))
                .map(Lineage.View::feed)
                .toList();
        return new Lineage.Feed(
                List.of(),
                lineage.feed().distinct() || read.stream().anyMatch(Lineage.Feed::distinct),
                lineage.feed().windowed() || read.stream().anyMatch(Lineage.Feed::windowed),
                read.stream().anyMatch(Lineage.Feed::partial),
                read.size() == 1 ? read.getFirst().labels() : List.of(),
                source != null && source.isNamedIn(sql)
                        ? feed(warehouse, lineage, source).originsOf(source)
                        : List.of(),
                true);
    }

    /** The queries behind a source. If this run did not define it, its stamp may tell them. */
    public static Logic logic(final Lineage lineage, final Description source) {
        return lineage.views().stream()
                .filter(view -> view.name().equals(source.name()))
                .map(Lineage.View::logic)
                .findFirst()
                .or(() -> source.stamp().map(stamp -> Objects.requireNonNullElse(stamp.logic(), Logic.UNKNOWN)))
                .orElseGet(() -> Logic.startingAt(source.name()));
    }

    /** Rows of some branches must say so, or they would be taken to speak for all. */
    public static void requireLabelled(final Description source, final Lineage.Feed feed) {
        if (feed.partial()
                && SystemColumn.SOURCE_SUFFIX.in(source.sourceColumns("Source")).isEmpty()) {
            throw new Failure(
                    ErrorCode.UNKNOWN_COLUMN,
                    "%s holds only some branches, and lacks the column SOURCE_SUFFIX that says which."
                            .formatted(source.name()),
                    "Select that column, unchanged, in the query.");
        }
    }

    public static void requireDifferent(final Warehouse warehouse, final Relation object, final Relation source) {
        if (object.matches(warehouse.syntax(), source)) {

            throw Failure.invalidSetting(
                    "%s would be its own source.".formatted(object), "Give it another name, or name another source.");
        }
    }

    /** Notes what a query reads. A name in it that matches nothing is one of its own subqueries. */
    public static void noteRead(final Warehouse warehouse, final List<Description> named) {
        named.stream()
                .filter(Description::exists)
                .map(Description::name)
                .forEach(warehouse.journal().trail()::read);
    }
}
