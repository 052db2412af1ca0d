package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.FeedDefinition;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.ColumnIds;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.TableDdl;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.UnknownShape;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Renames columns in a table, in its bookkeeping tables and in its feeds' definitions. No value changes. */
public record Renames(RunContext context, Description table, Map<String, FeedDefinition> feeds) {

    /**
     * For a window over a watermark column that the table lacks, because the source has renamed it. Says whether the
     * table has followed. The load finds any other renames.
     */
    public static boolean followWatermark(
            final RunContext context, final Description table, final ColumnIds source, final String watermark) {
        final Map<String, FeedDefinition> feeds =
                new LoadLog(context, table.name()).read("").feeds();
        final ColumnIds held = ColumnIds.of(table.columns().names(), name -> "");
        // A feed that has not loaded since a rename knows the old name.
        final List<FeedDefinition> behindFirst = feeds.values().stream()
                .sorted(Comparator.comparing(feed -> feed.formerNames().isEmpty()))
                .toList();
        for (final FeedDefinition feed : behindFirst) {
            if (!feed.watermark().isEmpty()
                    && !source.has(context.syntax(), feed.watermark().getFirst())) {
                final RenameSearch.Before watermarkOnly = new RenameSearch.Before(
                        ColumnIds.of(feed.watermark(), feed.source()::id), held, List.of(), feed.formerNames());
                final ColumnIds now = ColumnIds.of(List.of(watermark), source::id);
                return new Renames(context, table, feeds)
                        .follow(new RenameSearch(context, table, watermarkOnly, now, held, true).find());
            }
        }
        return false;
    }

    /** Says whether there was anything to do. */
    boolean follow(final RenameSearch.Found found) {
        final Map<String, String> all = new LinkedHashMap<>(found.inTable());
        all.putAll(found.inSource());
        if (all.isEmpty()) {
            return false;
        }
        found.inSource().forEach((name, newName) -> requireFree(name, newName, found.inSource()));
        final Map<String, FeedDefinition> renamed = new TreeMap<>(feeds);
        renamed.replaceAll((name, feed) -> feed.renamed(column -> all.getOrDefault(column, column)));
        final LoadLog log = new LoadLog(context, table.name());
        final Runnable store = () -> log.locked(() -> {
            log.define(renamed, false);
            log.renameVersions(feeds.values().stream().map(FeedDefinition::versions), all);
            return true;
        });
        if (context.dialect().transactionalDdl()) {
            log.locked(() -> {
                requireUnchanged(log);
                renameColumns(all, found.inSource());
                store.run();
                return true;
            });
        } else {
            TableDdl.of(context.dialect())
                    .requireRenamable(context, table.name(), found.inSource().keySet());
            // After a crash in between, the next run finds the rename again: the table comes last.
            renameColumns(all, found.inSource());
            store.run();
        }
        all.forEach((name, newName) -> context.informOfSchemaChange(
                table.name(),
                "The column %s of %s is renamed to %s, and keeps its values."
                        .formatted(Syntax.quote(name), table.name(), Syntax.quote(newName))));
        return context.onWritten(() -> true, () -> {
            throw new UnknownShape(table.name(), "the renamed columns");
        });
    }

    private void requireUnchanged(final LoadLog log) {
        context.onWritten(() -> {
            if (!log.readBack("").feeds().equals(feeds)) {
                throw new Busy("a new look at %s, whose definition has just changed".formatted(table.name()));
            }
        });
    }

    private void requireFree(final String name, final String newName, final Map<String, String> renamed) {
        if (table.columns().named(newName).isPresent() && !renamed.containsKey(newName)) {
            throw new Failure(
                    ErrorCode.DEFINITION_CHANGED,
                    "The source's column %s is now %s, and %s has another column of that name."
                            .formatted(Syntax.quote(name), Syntax.quote(newName), table.name()),
                    "Drop or rename that column of the table.");
        }
    }

    private void renameColumns(final Map<String, String> all, final Map<String, String> inSource) {
        final List<Relation> names = Stream.of(Bookkeeping.values())
                .filter(Bookkeeping::hasTableColumns)
                .map(kind -> kind.of(context, table.name()))
                .toList();
        new Catalog(context, Lineage.NONE).describe(names).forEach(bookkeeping -> rename(bookkeeping, all));
        final Map<String, String> own = new LinkedHashMap<>(inSource);
        all.forEach((name, newName) -> own.put(lastLive(name), lastLive(newName)));
        rename(table, own);
    }

    /** Two columns may swap their names, so a name that is still taken is reached through a spare one. */
    private void rename(final Description object, final Map<String, String> renamed) {
        final Tables tables = new Tables(context);
        final Map<String, String> parked = new LinkedHashMap<>();
        renamed.forEach((name, newName) -> object.columns().named(name).ifPresent(column -> {
            final boolean taken = object.columns().named(newName).isPresent();
            final String spare = context.syntax().fold("INCR_RENAMED_" + parked.size());
            tables.renameColumn(object.name(), column.name(), taken ? spare : newName);
            if (taken) {
                parked.put(spare, newName);
            }
        }));
        parked.forEach((spare, newName) -> tables.renameColumn(object.name(), spare, newName));
    }

    private String lastLive(final String version) {
        return Merge.lastLive(context.syntax(), new Column(version, "", Kind.OPAQUE))
                .name();
    }
}
