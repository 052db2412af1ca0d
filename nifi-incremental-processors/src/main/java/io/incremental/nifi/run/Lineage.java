package io.incremental.nifi.run;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What upstream processors made in this run. It holds names and values, never SQL to run.
 *
 * @param source the object made last, which is the next processor's default source
 * @param feed where the rows of {@code source} come from
 * @param views the views that this run defined, which no other run may change before the load
 * @param planned in a dry run, the objects that would exist by now; no columns means that they are unknown
 * @param done the work that this flow file has been through
 */
public record Lineage(
        @Nullable Relation source,
        Feed feed,
        List<Window> windows,
        List<View> views,
        List<Planned> planned,
        List<Work> done) {
    public static final Lineage NONE = new Lineage(null, Feed.PLAIN, List.of(), List.of(), List.of(), List.of());

    /**
     * Where an object's rows come from.
     *
     * @param branches the suffixes selected, or none if they are unknown
     * @param distinct whether UNION made one row of equal rows from several branches
     * @param windowed whether the rows passed through the last window
     * @param partial whether the run left out some of the branches
     * @param labels what each label stands for, also those that the run left out; none if that is unknown
     * @param origins the objects from outside this run that the rows come from; none if that is unknown
     * @param queried whether the rows passed through SQL of the user's
     */
    public record Feed(
            List<String> branches,
            boolean distinct,
            boolean windowed,
            boolean partial,
            List<Label> labels,
            List<Relation> origins,
            boolean queried) {
        public static final Feed PLAIN = new Feed(List.of(), false, false, false, List.of(), List.of(), false);

        public Feed {
            labels = List.copyOf(Objects.requireNonNullElse(labels, List.of()));
            origins = List.copyOf(Objects.requireNonNullElse(origins, List.of()));
        }

        public Feed throughWindow(final Relation source) {
            return new Feed(branches, distinct, true, partial, labels, originsOf(source), queried);
        }

        /** The origins of the object that this describes: itself, unless this run made it. */
        public List<Relation> originsOf(final Relation object) {
            return origins.isEmpty() && !queried ? List.of(object) : origins;
        }
    }

    /**
     * The source whose rows have a value of SOURCE_SUFFIX.
     *
     * @param suffix empty for the only source of a view that labels nothing
     * @param path the source, after the run views with branches of their own through which it is read
     * @param selected whether this run reads it
     */
    public record Label(String suffix, List<Relation> path, boolean selected) {
        /** The label of a source's own branch, once the source is a branch itself. */
        public static String nest(final String outer, final String inner) {
            return inner.isEmpty() || inner.equals(outer) ? outer : outer.isEmpty() ? inner : outer + "/" + inner;
        }
    }

    public record View(Relation name, String digest, Feed feed, Logic logic) {
        public View {
            Objects.requireNonNull(feed);
            logic = Objects.requireNonNullElse(logic, Logic.UNKNOWN);
        }
    }

    public record Planned(Relation name, List<Column> columns, boolean awaitsRename) {
        public Planned(final Relation name, final List<Column> columns) {
            this(name, columns, false);
        }
    }

    /** A load or a stage of the user's: its digest, its processor's id, and how many others had done it before. */
    public record Work(String digest, String processor, long repeats) {
        /** Starts the digest of work that answers the run's reload parameters. */
        public static final String RELOAD = "reload:";
    }

    public Lineage {
        Objects.requireNonNull(feed);
        windows = List.copyOf(windows);
        views = List.copyOf(views);
        planned = List.copyOf(planned);
        done = List.copyOf(done);
    }

    public Lineage producing(final Relation object, final Feed origin) {
        return new Lineage(object, origin, windows, views, planned, done);
    }

    public Lineage producing(final View view, final Feed origin) {
        return producing(view.name(), origin).with(new View(view.name(), view.digest(), origin, view.logic()));
    }

    public Lineage with(final Window window) {
        return new Lineage(source, feed, replace(windows, window, Window::view), views, planned, done);
    }

    public Lineage with(final View view) {
        return new Lineage(source, feed, windows, replace(views, view, View::name), planned, done);
    }

    public Lineage with(final Planned object) {
        return new Lineage(source, feed, windows, views, replace(planned, object, Planned::name), done);
    }

    /** Notes what a dry run would have made. Behind a rename, unknown columns may differ from those that it has now. */
    public Lineage planning(final Relation object, final List<Column> columns) {
        return with(new Planned(
                object, columns, columns.isEmpty() && planned.stream().anyMatch(Planned::awaitsRename)));
    }

    public Lineage having(final List<Work> only) {
        return new Lineage(source, feed, windows, views, planned, only);
    }

    public Lineage after(final List<Work> more) {
        return having(Stream.concat(done.stream(), more.stream()).distinct().toList());
    }

    private static <T> List<T> replace(final List<T> items, final T item, final Function<T, Relation> name) {
        return Stream.concat(
                        items.stream().filter(other -> !name.apply(other).equals(name.apply(item))), Stream.of(item))
                .toList();
    }
}
