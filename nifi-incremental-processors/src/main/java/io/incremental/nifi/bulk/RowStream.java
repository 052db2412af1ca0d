package io.incremental.nifi.bulk;

import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.output.UnsynchronizedByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Collects rows into chunks. The text form is the CSV of PostgreSQL's COPY, which every warehouse can read: NULL is an
 * empty field without quotes.
 */
public final class RowStream {
    private static final int CHUNK_BYTES = 128 * 1024;

    private final boolean binary;
    private final @Nullable Long lastField;
    private final byte[] lineEnd;
    private final Consumer<byte[]> next;
    private final UnsynchronizedByteArrayOutputStream bytes = UnsynchronizedByteArrayOutputStream.builder()
            .setBufferSize(2 * CHUNK_BYTES)
            .get();
    private boolean rowStarted;

    RowStream(final boolean binary, final @Nullable Long lastField, final Consumer<byte[]> next) {
        this.binary = binary;
        this.lastField = lastField;
        this.lineEnd = (lastField == null ? "\n" : "," + lastField + "\n").getBytes(StandardCharsets.UTF_8);
        this.next = next;
    }

    public boolean binary() {
        return binary;
    }

    /** A BIGINT that follows the columns in every row. {@link #endRow} adds it; an encoded row has to bring it. */
    public Optional<Long> lastField() {
        return Optional.ofNullable(lastField);
    }

    public void encodedRow(final byte[] row) {
        append(row);
        passOnIfFull();
    }

    public void field(final @Nullable String value) {
        if (rowStarted) {
            bytes.write(',');
        }
        rowStarted = true;
        if (value != null) {
            bytes.write('"');
            append(value.replace("\"", "\"\"").getBytes(StandardCharsets.UTF_8));
            bytes.write('"');
        }
    }

    public void endRow() {
        append(lineEnd);
        rowStarted = false;
        passOnIfFull();
    }

    void flush() {
        if (bytes.size() > 0) {
            next.accept(bytes.toByteArray());
            bytes.reset();
        }
    }

    private void passOnIfFull() {
        if (bytes.size() >= CHUNK_BYTES) {
            flush();
        }
    }

    private void append(final byte[] more) {
        bytes.write(more, 0, more.length);
    }
}
