package io.incremental.nifi.run;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** A record as text that takes little room: JSON, compressed, in Base64. */
public final class Packed {
    private Packed() {}

    public static String of(final Object value) {
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(Json.write(value).getBytes(StandardCharsets.UTF_8));
        } catch (final IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    /** Empty if the text is damaged. */
    public static <T> Optional<T> read(final String packed, final Class<T> type) {
        try (InputStream in =
                new GZIPInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(packed)))) {
            return Json.readAll(in, type).stream().findFirst();
        } catch (final IOException | IllegalArgumentException damaged) {
            return Optional.empty();
        }
    }
}
