package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.FeedDefinition;
import io.incremental.nifi.catalog.ColumnIds;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the columns that were renamed since a feed's last load, in its source or in the table. The catalog's ids
 * decide, and then the job parameter. If neither does, the run stops and asks.
 *
 * @param keepsRows whether the run keeps the table's rows. If not, a wrong guess loses no value
 */
record RenameSearch(
        RunContext context, Description table, Before stored, ColumnIds source, ColumnIds held, boolean keepsRows) {
    /**
     * Old and new names.
     *
     * @param inTable those that the table has already
     */
    record Found(Map<String, String> inTable, Map<String, String> inSource) {}

    /** The columns at the feed's last load. See {@link FeedDefinition}. */
    record Before(ColumnIds source, ColumnIds table, List<String> key, Map<String, String> formerNames) {
        static Before of(final FeedDefinition feed) {
            return new Before(feed.source(), feed.table(), feed.key(), feed.formerNames());
        }
    }

    /** The columns that the source has lost and may have renamed, though nobody has said. */
    List<String> unexplained() {
        return isAnswered()
                ? List.of()
                : doubts(stored.source(), source, known(stored.source(), source)).stream()
                        .map(List::getFirst)
                        .distinct()
                        .toList();
    }

    Found find() {
        final Syntax syntax = context.syntax();
        final Map<String, String> inTable = known(stored.table(), held);
        final Map<String, String> inSource = known(stored.source(), source);
        inSource.forEach((name, newName) -> {
            if (!held.has(syntax, name) && held.has(syntax, newName)) {
                inTable.putIfAbsent(name, newName);
            }
        });
        final List<List<String>> tableDoubts = doubts(stored.table(), held, inTable);
        final List<List<String>> sourceDoubts = doubts(stored.source(), source, inSource);
        // One column went and one came, on both sides.
        if (tableDoubts.size() == 1 && tableDoubts.equals(sourceDoubts)) {
            inTable.put(
                    tableDoubts.getFirst().getFirst(), tableDoubts.getFirst().getLast());
        }
        inTable.forEach(this::requireSourceFollows);
        // Another feed has renamed these. This one would take that for a rename of its own, and undo it.
        stored.formerNames().forEach((name, former) -> {
            if (held.has(syntax, name) && !inTable.containsKey(name)) {
                requireSourceFollows(former, name);
                if (former.equals(inSource.get(name))) {
                    throw oldName(former, name);
                }
            }
        });
        ask(
                table.name().toString(),
                doubts(stored.table(), held, inTable).stream()
                        .filter(pair -> stored.source().has(syntax, pair.getFirst())
                                || stored.key().contains(pair.getFirst()))
                        .toList());
        inSource.keySet().removeIf(name -> inTable.containsKey(name) || !held.has(syntax, name));
        ask(
                "The source of " + table.name(),
                sourceDoubts.stream()
                        .filter(pair -> held.has(syntax, pair.getFirst()) && !held.has(syntax, pair.getLast()))
                        .toList());
        return new Found(inTable, inSource);
    }

    private Map<String, String> known(final ColumnIds before, final ColumnIds now) {
        final Map<String, String> renamed = before.renamedIn(now);
        final List<String> gone = before.without(context.syntax(), now);
        final List<String> come = now.without(context.syntax(), before);
        parameters()
                .renamed()
                .orElse(Map.of())
                .forEach((name, newName) -> among(gone, name).ifPresent(old -> {
                    final Optional<String> found = among(come, newName);
                    if (found.isEmpty() && !come.isEmpty()) {
                        throw Failure.invalidParameter(
                                "The parameter renamed gives %s the name %s, which is no new column."
                                        .formatted(Syntax.quote(old), Failure.excerpt(newName.text())),
                                "Choose from %s.".formatted(quoted(come.stream())));
                    }
                    found.ifPresent(target -> renamed.put(old, target));
                }));
        return renamed;
    }

    /** The pairs of a column that went and one that came, which may be one column. */
    private List<List<String>> doubts(final ColumnIds before, final ColumnIds now, final Map<String, String> renamed) {
        return before.without(context.syntax(), now).stream()
                .filter(name -> !renamed.containsKey(name))
                .flatMap(name -> now.without(context.syntax(), before).stream()
                        .filter(newName -> !renamed.containsValue(newName) && !before.tellsApart(name, now, newName))
                        .map(newName -> List.of(name, newName)))
                .toList();
    }

    private void ask(final String owner, final List<List<String>> doubts) {
        if (doubts.isEmpty() || !keepsRows || isAnswered() || !new Tables(context).hasRows(table.name())) {
            return;
        }
        throw new Failure(
                ErrorCode.DEFINITION_CHANGED,
                "%s has lost the column %s and gained %s, and the catalog cannot tell whether that is a rename."
                        .formatted(
                                owner,
                                quoted(doubts.stream().map(List::getFirst)),
                                quoted(doubts.stream().map(List::getLast))),
                ("Run the job once with the job parameter renamed=%s:%s if it is, which keeps the values, or with"
                                + " renamed=none if they are different columns.")
                        .formatted(
                                typed(doubts.getFirst().getFirst()),
                                typed(doubts.getFirst().getLast())));
    }

    /** A run may answer for several tables, so pairs that name none of this one's columns say nothing about it. */
    private boolean isAnswered() {
        final List<String> gone = Stream.concat(
                        stored.source().without(context.syntax(), source).stream(),
                        stored.table().without(context.syntax(), held).stream())
                .toList();
        return parameters()
                .renamed()
                .filter(pairs -> pairs.isEmpty()
                        || pairs.keySet().stream()
                                .anyMatch(name -> among(gone, name).isPresent()))
                .isPresent();
    }

    private void requireSourceFollows(final String name, final String newName) {
        if (source.has(context.syntax(), name) && !source.has(context.syntax(), newName)) {
            throw oldName(name, newName);
        }
    }

    private Failure oldName(final String name, final String newName) {
        return new Failure(
                ErrorCode.DEFINITION_CHANGED,
                "The column %s of %s is now %s, and the source still has the old name."
                        .formatted(Syntax.quote(name), table.name(), Syntax.quote(newName)),
                "Rename it in the source too, or give the table's column its old name again.");
    }

    private Optional<String> among(final List<String> names, final Identifier typed) {
        final List<Column> columns =
                names.stream().map(name -> new Column(name, "", Kind.OPAQUE)).toList();
        return table.columns().with(columns).find(typed).map(Column::name);
    }

    private String typed(final String name) {
        return name.matches("\\w+") ? name : Syntax.quote(name);
    }

    private ChangeParameters parameters() {
        return new ChangeParameters(context, table.name());
    }

    private static String quoted(final Stream<String> names) {
        return names.distinct().map(Syntax::quote).collect(Collectors.joining(", "));
    }
}
