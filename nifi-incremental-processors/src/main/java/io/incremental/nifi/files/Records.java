package io.incremental.nifi.files;

import io.incremental.nifi.sql.ValueType;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** A file's records. They are never held in memory, so each pass reads the file again. */
public interface Records extends AutoCloseable {

    /** A field has no type if only its values can tell. */
    record Field(String name, @Nullable ValueType type) {}

    enum Format {
        CSV,
        /** As spreadsheets save CSV in countries whose decimal mark is a comma. */
        SEMICOLONS,
        JSON,
        PARQUET,
        /** Whatever a Record Reader understands. */
        READER;

        /** Names a record by the number that {@link #forEach} gave it. */
        public String place(final long number) {
            return (this == PARQUET || this == READER ? "record " : "line ") + number;
        }
    }

    /** A number that its format tells from text. A reader that has parsed 1.10 no longer has it as written. */
    record Numeral(String text, boolean asWritten) {
        @Override
        public String toString() {
            return text;
        }
    }

    /** An object or an array, as JSON. */
    record Nested(String json) {
        @Override
        public String toString() {
            return json;
        }
    }

    Format format();

    /** Gives each record's values, in the order of the fields, and its number. NULLs at the end may be left out. */
    void forEach(ObjLongConsumer<@Nullable Object[]> action);

    /** Whether the record that {@link #forEach} is giving has the field at all. One that it lacks comes as null. */
    default boolean has(final int field) {
        return true;
    }

    /** Known after the first pass. */
    List<Field> fields();

    /** What the last pass left out, for the report. */
    default List<String> notes() {
        return List.of();
    }

    @Override
    default void close() {}
}
