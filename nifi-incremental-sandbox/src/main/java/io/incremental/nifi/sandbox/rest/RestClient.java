package io.incremental.nifi.sandbox.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sandbox.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Calls NiFi's REST API. Paths start after {@code /nifi-api}; a body is anything that Jackson can write. */
public final class RestClient {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int FIRST_ERROR_STATUS = 300;

    private final HttpClient client;
    private final URI base;

    /** The login is a certificate, for a secured NiFi. */
    public RestClient(final URI base, final @Nullable SSLContext login) {
        final HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).proxy(HttpClient.Builder.NO_PROXY);
        this.client = (login == null ? builder : builder.sslContext(login)).build();
        this.base = base;
    }

    public static JsonNode parse(final String text) {
        try {
            return JSON.readTree(text);
        } catch (final IOException exception) {
            throw new UncheckedIOException(exception);
        }
    }

    public JsonNode get(final String path) {
        return parse(text(path));
    }

    public String text(final String path) {
        return send(request(path).GET());
    }

    public JsonNode post(final String path, final Object body) {
        return parse(
                send(request(path).header("Content-Type", "application/json").POST(json(body))));
    }

    public JsonNode put(final String path, final Object body) {
        return parse(
                send(request(path).header("Content-Type", "application/json").PUT(json(body))));
    }

    public void delete(final String path) {
        send(request(path).DELETE());
    }

    /** Posts the fields as a browser posts a form with a file in it. */
    public JsonNode postForm(final String path, final Map<String, String> fields) {
        final String boundary = UUID.randomUUID().toString();
        final StringBuilder body = new StringBuilder();
        fields.forEach((name, value) -> body.append("--" + boundary + "\r\n")
                .append("Content-Disposition: form-data; name=\"" + name + "\"\r\n\r\n")
                .append(value + "\r\n"));
        body.append("--" + boundary + "--\r\n");
        return parse(send(request(path)
                .header("Content-Type", "multipart/form-data; boundary=" + boundary)
                .POST(BodyPublishers.ofString(body.toString()))));
    }

    /** Whether a GET succeeds. It doesn't while NiFi is down or starting. */
    public boolean answers(final String path) {
        try {
            text(path);
            return true;
        } catch (final Failure failure) {
            return false;
        }
    }

    private HttpRequest.Builder request(final String path) {
        return HttpRequest.newBuilder(URI.create(base + path)).timeout(Wait.PATIENCE);
    }

    private static BodyPublisher json(final Object body) {
        return BodyPublishers.ofString(JSON.valueToTree(body).toString());
    }

    private String send(final HttpRequest.Builder builder) {
        final HttpRequest request = builder.build();
        try {
            final HttpResponse<String> response = sendOnceConnected(request);
            if (response.statusCode() >= FIRST_ERROR_STATUS) {
                throw new Failure(
                        ErrorCode.INTERNAL,
                        "NiFi answered " + request + " with " + response.statusCode() + ": " + response.body(),
                        "See logs/nifi.log in NiFi's folder.");
            }
            return response.body();
        } catch (final IOException exception) {
            throw new Failure(
                    ErrorCode.TRANSIENT,
                    "NiFi did not answer " + request + ".",
                    "Check that it is running.",
                    exception);
        } catch (final InterruptedException exception) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted during " + request, exception);
        }
    }

    /** A node that has rejoined its cluster may connect a second time. The cluster refuses every change meanwhile. */
    private HttpResponse<String> sendOnceConnected(final HttpRequest request) throws IOException, InterruptedException {
        final Instant limit = Instant.now().plus(Wait.PATIENCE);
        HttpResponse<String> response = client.send(request, BodyHandlers.ofString());
        while (response.statusCode() >= FIRST_ERROR_STATUS
                && response.body().contains("is currently connecting")
                && Instant.now().isBefore(limit)) {
            Thread.sleep(Duration.ofMillis(200));
            response = client.send(request, BodyHandlers.ofString());
        }
        return response;
    }
}
