package io.incremental.nifi.load;

/** The processor that loads a table. A remedy may name only what that processor has. */
public enum Loader {
    PERSISTENT_STAGE("in a RunView"),
    EXTRACT_TABLE("in a view of the source database"),
    /** ExtractTable with Keys Only. */
    KEY_LIST("in a view of the source database"),
    LOAD_RECORDS("in the file"),
    DEFERRED_MERGE("in the source"),
    /** ReplicateDatabase, or CompareTables with Repair. */
    REPAIR("in the source"),
    /** For work that any processor may ask for. */
    UNKNOWN("in the source");

    private final String upstream;

    Loader(final String upstream) {
        this.upstream = upstream;
    }

    /** Where the user can change a column before it is loaded, as in "Rename it in the file". */
    String upstream() {
        return upstream;
    }

    boolean hasPreSql() {
        return this == PERSISTENT_STAGE;
    }

    /** The ways out when the table's column cannot hold the source's values. */
    String typeRemedy() {
        return switch (this) {
            case PERSISTENT_STAGE, EXTRACT_TABLE ->
                "Cast the column %s, change the table, or set Schema Drift to Ignore to convert the values."
                        .formatted(upstream);
            case LOAD_RECORDS ->
                "Correct the values in the file, change the table, or set Schema Drift to Ignore to convert them.";
            case REPAIR ->
                "Drop or rename the table's column. The next run adds it with the source's type, and fills it.";
            case KEY_LIST -> "Drop that list of keys. The next run makes it again.";
            case DEFERRED_MERGE, UNKNOWN -> "Give the column the same type in the table and in the source.";
        };
    }

    /** The ways out when the table's column would round the source's values. */
    String roundingRemedy() {
        return "Give the table's column the source's type"
                + (this == LOAD_RECORDS ? "." : ", or cast the column %s.".formatted(upstream));
    }

    /** The ways to tell which of a key's rows is the newest. */
    String versionRemedy() {
        return switch (this) {
            case PERSISTENT_STAGE -> "Set Version Columns, or put IncrementalLoad upstream.";
            case EXTRACT_TABLE -> "Set Version Columns or Watermark Column.";
            case REPAIR -> "Load this table with the processor that began its history.";
            case KEY_LIST, LOAD_RECORDS, DEFERRED_MERGE, UNKNOWN -> "Set Version Columns.";
        };
    }
}
