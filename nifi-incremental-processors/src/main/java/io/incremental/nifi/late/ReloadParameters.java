package io.incremental.nifi.late;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Parameters;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The job parameters that ask for a table to be loaded again. Their names match whatever their case and separators. */
public record ReloadParameters(RunContext context, Relation table) {
    public static final String COLUMN = "reloadcolumn";
    private static final String FULL = "fullreload";
    private static final String FROM = "reloadfrom";
    private static final String TO = "reloadto";
    private static final String TABLES = "reloadtables";

    /** Whether the run reloads the table, whole or in part. */
    public boolean reloads() {
        return context.run().phase() == Phase.RUN && isAsked(parameters()) && isChosen();
    }

    /** Also true in a deploy, which tells what a run with the same parameters would do. */
    public boolean fullReload() {
        return isAsked(parameters()) && parameters().flag(FULL) && isChosen();
    }

    /** The column of the range, if that is not left to the watermark. */
    public Optional<Identifier> column() {
        return parameters().loosely(COLUMN).map(Identifier::parse);
    }

    /** The range to reload, as values of the column. */
    public Window.Range range(final Column column, final String zone) {
        return new RangeParameters(parameters()).range(FROM, TO, column, zone).orElse(Window.Range.EVERYTHING);
    }

    /**
     * What a window says of the reload. A range on another column stays as it was typed, since only the load knows
     * that column's type.
     */
    public Optional<Window.Range> inWindow(final @Nullable Column watermark, final String zone) {
        if (!reloads()) {
            return Optional.empty();
        }
        if (fullReload() || column().isPresent()) {
            return Optional.of(new Window.Range(
                    parameters().loosely(FROM).orElse(null),
                    parameters().loosely(TO).orElse(null)));
        }
        if (watermark == null) {
            throw noColumn();
        }
        return Optional.of(range(watermark, zone));
    }

    public Failure noColumn() {
        return Failure.invalidParameter(
                "%s is loaded without a watermark, so the range to reload has no column.".formatted(table),
                "Name one in the job parameter reloadcolumn, use fullreload, or list other tables in reloadtables.");
    }

    /** Says whether the run reloads the table. If so, the flow file carries that on to {@link #requireApplied}. */
    public boolean apply() {
        if (!reloads()) {
            return false;
        }
        context.noteWork(work(""));
        tables(parameters()).stream().filter(this::isNamed).forEach(name -> context.noteWork(work(name)));
        return true;
    }

    /** Call it when the run ends. It fails if a reload was asked for that no processor has made. */
    public static void requireApplied(final RunContext context, final Lineage lineage) {
        final Parameters parameters = context.run().parameters();
        if (!isAsked(parameters)) {
            return;
        }
        final Set<String> done =
                lineage.done().stream().map(Lineage.Work::digest).collect(Collectors.toSet());
        final List<String> missed = tables(parameters).stream()
                .filter(name -> !done.contains(work(name)))
                .toList();
        if (context.run().phase() != Phase.RUN) {
            throw Failure.invalidParameter(
                    "The job asks for a reload, and the %s phase reloads nothing."
                            .formatted(context.run().phase().label()),
                    "Remove the reload parameters, or set Phase to Run.");
        }
        if (!missed.isEmpty()) {
            throw Failure.invalidParameter(
                    "The parameter %s names %s, which no processor of this run has loaded."
                            .formatted(TABLES, Failure.excerpt(String.join(", ", missed))),
                    "Write each name as it is in Table Name.");
        }
        if (!done.contains(work(""))) {
            throw Failure.invalidParameter(
                    "The job asks for a reload, and no processor of this run has reloaded a table.",
                    "Remove the reload parameters, or give them to the job that loads the table.");
        }
    }

    private static String work(final String name) {
        return Lineage.Work.RELOAD + (name.isEmpty() ? "" : Digest.of(name));
    }

    /** Fails on parameters that contradict each other, or that lack the one they belong to. */
    private static boolean isAsked(final Parameters parameters) {
        final boolean full = parameters.flag(FULL);
        final boolean range =
                parameters.loosely(FROM).isPresent() || parameters.loosely(TO).isPresent();
        if (full && range) {
            throw Failure.invalidParameter(
                    "The job asks both for a full reload and for a range.", "Remove one of the two.");
        }
        if (!range && parameters.loosely(COLUMN).isPresent()) {
            throw Failure.invalidParameter(
                    "The job has the parameter reloadcolumn, and no range.",
                    "Add reloadfrom or reloadto, or remove it.");
        }
        if (!full && !range && parameters.loosely(TABLES).isPresent()) {
            throw Failure.invalidParameter(
                    "The job has the parameter reloadtables, and does not say what to reload of them.",
                    "Add fullreload=true, reloadfrom or reloadto, or remove it.");
        }
        return full || range;
    }

    private static List<String> tables(final Parameters parameters) {
        final Optional<String> typed = parameters.loosely(TABLES);
        final List<String> names = Identifier.splitList(typed.orElse("")).stream()
                .map(String::strip)
                .toList();
        if (typed.isPresent() && names.isEmpty()) {
            throw Failure.invalidParameter(
                    "The parameter reloadtables names no table.", "Write the names with commas between them.");
        }
        return names;
    }

    private boolean isChosen() {
        final List<String> names = tables(parameters());
        return names.isEmpty() || names.stream().anyMatch(this::isNamed);
    }

    /** A name without a schema stands for the table of that name in any schema. */
    private boolean isNamed(final String typed) {
        final Syntax syntax = context.syntax();
        final List<Identifier> parts = ObjectName.parse(typed).parts().reversed();
        return Stream.of(table.identity().reversed(), table.parts().reversed())
                .anyMatch(own -> parts.size() <= own.size()
                        && IntStream.range(0, parts.size())
                                .allMatch(
                                        part -> syntax.sameName(parts.get(part).fold(syntax), own.get(part))));
    }

    private Parameters parameters() {
        return context.run().parameters();
    }
}
