package io.incremental.nifi.compare;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.sql.Relation;
import java.util.List;

/** Finds the rows in which a table differs from its source. Only the rows of ranges whose checksums differ are read. */
public final class Comparison {
    private final RunContext context;
    private final Original original;
    private final Copy copy;
    private final Sides sides;
    private final Staging staging;
    private final RowComparison rows;
    private final RangeSearch search;
    private final Samples samples;
    private Mismatch mismatch = Mismatch.NONE;
    private long read;

    /**
     * How to compare.
     *
     * @param partRows about how many rows are read, and repaired, at a time
     * @param sampleSize how many examples to keep of each kind of difference
     */
    public record Options(long partRows, int sampleSize) {}

    /**
     * What a comparison found.
     *
     * @param read how many of the source's rows were read
     */
    public record Findings(
            Relation table, String source, Mismatch mismatch, long sourceRows, long read, List<String> samples) {
        public String summary(final boolean repaired) {
            final String verdict =
                    repaired ? "%s differed from %s by %s, and is repaired." : "%s differs from %s by %s.";
            return (mismatch.isNone()
                            ? "The rows of %s equal those of %s.".formatted(table, source)
                            : verdict.formatted(table, source, mismatch))
                    + " Of the source's %d rows, %d were read.".formatted(sourceRows, read);
        }
    }

    /** The table must exist, and have the key's columns. */
    public Comparison(
            final RunContext context, final Original original, final Description table, final Options options) {
        this.context = context;
        this.original = original;
        this.copy = new Copy(table, original.columns());
        this.staging = Staging.of(context, original, table.name());
        this.rows = new RowComparison(context, original, copy, staging.name());
        this.sides = Sides.of(context, original, copy);
        this.samples = new Samples(options.sampleSize());
        final boolean reloads = new ReloadParameters(context, table.name()).fullReload();
        this.search = new RangeSearch(new Sums(context, original, sides), options.partRows(), !reloads);
    }

    /** Compares, and changes nothing. */
    public Findings run() {
        for (final Part part : parts(false)) {
            withRows(part, (found, count) -> found);
        }
        return findings();
    }

    /** What is done with a part while its source rows are staged. */
    interface PartWork<T> {
        T apply(Mismatch found, long sourceRows);
    }

    /** A dry run sums nothing up, because that reads both tables whole. */
    List<Part> parts(final boolean splitsHashes) {
        if (original.checksums().isEmpty()) {
            context.inform(
                    "The database of %s computes no checksums, so every row is read.".formatted(original.label()));
        } else if (!sides.unhashed().isEmpty()) {
            context.inform("%s and %s cannot compute the same checksums of %s, so every row is read."
                    .formatted(original.label(), copy.name(), sides.unhashed().summary()));
        }
        return context.onWritten(() -> search.parts(splitsHashes), () -> List.of(Part.WHOLE));
    }

    <T> T withRows(final Part part, final PartWork<T> work) {
        return staging.withRows(sides.source().filter(part.scope()), count -> {
            final String filter = sides.table().filter(part.scope());
            final Mismatch found = rows.count("Compare Rows", filter);
            if (samples.wants(found)) {
                rows.sample(filter, samples);
            }
            read += count;
            mismatch = mismatch.plus(found);
            return work.apply(found, count);
        });
    }

    /** For rows that were known to be missing without a comparison. */
    void addMissing(final long count) {
        read += count;
        mismatch = mismatch.plus(new Mismatch(count, 0, 0));
    }

    Findings findings() {
        return new Findings(
                copy.name(), original.label(), mismatch, search.sourceRows().orElse(read), read, samples.lines());
    }

    Copy copy() {
        return copy;
    }

    Sides sides() {
        return sides;
    }

    Staging staging() {
        return staging;
    }
}
