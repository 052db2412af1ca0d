package io.incremental.nifi.template;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.velocity.Template;
import org.apache.velocity.runtime.parser.ParseException;

/** The templates in the bundle's jar, each compiled once. */
final class Resources {
    private static final Map<String, Optional<Template>> COMPILED = new ConcurrentHashMap<>();

    private Resources() {}

    static Optional<Template> find(final String path) {
        return COMPILED.computeIfAbsent(path, Resources::compile);
    }

    static Failure broken(final String name, final Exception cause) {
        return new Failure(
                ErrorCode.INTERNAL,
                "The built-in template " + name + " failed: " + cause.getMessage() + ".",
                "Report this as a bug.",
                cause);
    }

    private static Optional<Template> compile(final String path) {
        try (InputStream stream = Resources.class.getResourceAsStream(path)) {
            return stream == null
                    ? Optional.empty()
                    : Optional.of(
                            Engine.TRUSTED.compile(path, new String(stream.readAllBytes(), StandardCharsets.UTF_8)));
        } catch (final IOException | ParseException exception) {
            throw broken(path, exception);
        }
    }
}
