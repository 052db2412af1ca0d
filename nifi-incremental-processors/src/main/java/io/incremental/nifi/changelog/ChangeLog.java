package io.incremental.nifi.changelog;

import io.incremental.nifi.source.SourceColumn;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * One source schema's log, for one run. A position is text that the warehouse stores. The source is told of a position
 * only by {@link #confirm}.
 */
public interface ChangeLog {
    /** A vendor implements this if its log can be read. */
    interface Provider {
        ChangeLog log(LogSource source, List<String> tables);
    }

    /** Something that the server or the user lacks. If it is not fatal, some tables are compared in every run. */
    record Problem(String text, String remedy, boolean fatal) {}

    /** Reads the server's settings and the tables. It comes first, and changes nothing. */
    List<Problem> inspect();

    /** Fails if the log's own login does not work. */
    void requireLogin();

    /** Whether the source has been keeping its log for this reader, so that any stored position may still count. */
    boolean isKept();

    /** Has the source keep the changes of the tables from now on. */
    void keep();

    /** A digest of all that can change the table's values without a trace in the log. Empty if it is not in the log. */
    Optional<String> shape(String table);

    /** Fixes the position up to which this run reads. Every change that was committed before the call lies below it. */
    String end();

    /** Whether the log still has every change from the position to the end. */
    boolean reaches(String position);

    Comparator<String> order();

    /**
     * Gives the changes of each table from its start to the end, reading from the oldest start. Those of other tables
     * are left out. If it throws {@link Unreadable}, the tables have to be compared.
     */
    void read(String from, Map<String, String> starts, Changes changes);

    /**
     * Waits a little, so that a comparison of the tables sees every change that the log will not give after the end.
     * Returns those for which that is still uncertain.
     */
    Set<String> unsettled(Set<String> tables);

    /**
     * Turns a column's {@link RawValues} into the text that a query of the column gives. The function returns
     * {@link RawValues#UNREADABLE} for a value that it cannot. Empty if that holds for the whole type.
     */
    Optional<UnaryOperator<String>> decoder(String table, SourceColumn column);

    /** Lets the source discard its log below the position. */
    void confirm(String position);

    /** A sentence on how far the position is behind the end. */
    String lag(String position);

    /** Removes what {@link #keep} made. */
    void drop();
}
