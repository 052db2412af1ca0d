package io.incremental.nifi.files;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;
import java.util.zip.GZIPInputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;

/** A file's bytes, which can be read any number of times. A byte-order mark overrules the character set. */
public record Content(Supplier<InputStream> source, Charset charset) {
    private static final String GZIP = "\u001f\u008b";
    private static final int BUFFER_BYTES = 64 * 1024;

    public record Checksum(String sha256, long bytes) {}

    /** Of the unpacked bytes, because gzip stores the time of packing. Digests are stored, so never change this. */
    public Checksum checksum() {
        return checksum(Long.MAX_VALUE);
    }

    /** Of the first bytes alone. */
    public Checksum checksum(final long length) {
        try (BoundedInputStream in = BoundedInputStream.builder()
                .setInputStream(bytes())
                .setMaxCount(length)
                .get()) {
            return new Checksum(DigestUtils.sha256Hex(in), in.getCount());
        } catch (final IOException e) {
            throw unreadable(e);
        }
    }

    /** Whether a line ends just before or just after so many bytes, of which there must be at least one. */
    public boolean breaksLineAt(final long length) {
        try (InputStream in = bytes()) {
            in.skipNBytes(length - 1);
            return new String(in.readNBytes(2), StandardCharsets.ISO_8859_1)
                    .chars()
                    .anyMatch(c -> c == '\n' || c == '\r');
        } catch (final IOException e) {
            throw unreadable(e);
        }
    }

    InputStream bytes() throws IOException {
        final InputStream in = new BufferedInputStream(source.get(), BUFFER_BYTES);
        try {
            in.mark(GZIP.length());
            final String start = new String(in.readNBytes(GZIP.length()), StandardCharsets.ISO_8859_1);
            in.reset();
            return start.equals(GZIP) ? new GZIPInputStream(in, BUFFER_BYTES) : in;
        } catch (final IOException e) {
            IOUtils.closeQuietly(in);
            throw e;
        }
    }

    /** It throws on bytes that are not in the character set, and never replaces them. */
    Reader text() throws IOException {
        final BOMInputStream in = BOMInputStream.builder()
                .setInputStream(bytes())
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        return new InputStreamReader(
                in, (in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : charset).newDecoder());
    }

    /** The text's beginning. */
    String start(final int characters) {
        try (Reader in = text()) {
            final char[] start = new char[characters];
            return new String(start, 0, IOUtils.read(in, start));
        } catch (final IOException e) {
            throw unreadable(e);
        }
    }

    /** The same bytes with one character for each, to look for ASCII in text of any character set. */
    Content undecoded() {
        return new Content(source, StandardCharsets.ISO_8859_1);
    }

    Failure unreadable(final Exception exception) {
        final Exception cause = exception instanceof UncheckedIOException wrapped ? wrapped.getCause() : exception;
        return cause instanceof CharacterCodingException
                ? notText()
                : new Failure(
                        ErrorCode.BAD_DATA,
                        "The file is damaged or cut short: %s.".formatted(cause == null ? "" : cause.getMessage()),
                        "Correct it, or fetch it again.",
                        exception);
    }

    Failure notText() {
        return Failure.badData(
                "The file is not text in the character set %s.".formatted(charset),
                "Set Character Set, such as windows-1252 for a file that Excel saved, or UTF-16LE. For a format other"
                        + " than CSV, TSV, JSON or Parquet, set Record Reader.");
    }
}
