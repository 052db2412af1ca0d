package io.incremental.nifi.web;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.NoUpstream;
import io.incremental.nifi.patterns.inspect.RowQuery;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.RunError;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.nifi.authorization.AccessDeniedException;
import org.apache.nifi.web.NiFiWebConfigurationContext;
import org.apache.nifi.web.ResourceNotFoundException;
import org.apache.nifi.web.UiExtensionType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the pages in JSON. Every request names a component, and needs the right to read it. */
public final class PagesServlet extends HttpServlet {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(PagesServlet.class);
    private static final int MAX_BODY_BYTES = 100_000;
    private static final int UNPROCESSABLE = 422;

    record Opened(String name, String type, boolean service, boolean mayModify, List<String> problems) {}

    record Problem(String problem, String remedy) {}

    @Override
    protected void doGet(final HttpServletRequest request, final HttpServletResponse response) throws IOException {
        respond(request, response, (rights, subject) -> switch (String.valueOf(request.getPathInfo())) {
            case "/component" ->
                new Opened(
                        subject.details().getName(),
                        subject.type(),
                        subject.kind() == UiExtensionType.ControllerServiceConfiguration,
                        rights.mayModify(subject),
                        Stream.ofNullable(subject.details().getValidationErrors())
                                .flatMap(Collection::stream)
                                .toList());
            case "/jobs" -> Job.of(subject.id(), rights).stream().map(Job::name).toList();
            case "/now" -> new RunsPage(rights, subject).now();
            case "/runs" ->
                new RunsPage(rights, subject)
                        .runs(
                                parameter(request, "job"),
                                Optional.ofNullable(request.getParameter("before"))
                                        .map(Instant::parse),
                                Integer.parseInt(parameter(request, "limit")));
            case "/run" -> new RunsPage(rights, subject).run(parameter(request, "job"), parameter(request, "run"));
            case "/lineage" ->
                LineageGraph.of(
                        Job.named(parameter(request, "job"), subject.id(), rights)
                                .recentReports(),
                        rights);
            case "/objects" -> new TablePage(rights, subject).made();
            case "/table" -> new TablePage(rights, subject).facts(parameter(request, "object"));
            case "/pending" -> new TablePage(rights, subject).pending(parameter(request, "object"));
            case "/next-run" -> new TablePage(rights, subject).nextRun(parameter(request, "object"));
            default -> throw new ResourceNotFoundException("There is no such page.");
        });
    }

    @Override
    protected void doPost(final HttpServletRequest request, final HttpServletResponse response) throws IOException {
        final byte[] body = request.getInputStream().readNBytes(MAX_BODY_BYTES + 1);
        respond(request, response, (rights, subject) -> {
            // NiFi asks no token of a user with a certificate, and another site cannot send this type unasked.
            if (!"application/json".equals(request.getContentType())) {
                throw new AccessDeniedException("The request must be application/json.");
            }
            return switch (String.valueOf(request.getPathInfo())) {
                case "/rows" ->
                    new TablePage(rights, subject).rows(parameter(request, "object"), read(body, RowQuery.class));
                case "/query" -> new QueryPage(rights, subject, nifi()).run(read(body, QueryPage.Query.class));
                case "/expire" ->
                    new RunsPage(rights, subject).expire(parameter(request, "job"), parameter(request, "run"));
                default -> throw new ResourceNotFoundException("There is no such page.");
            };
        });
    }

    private void respond(
            final HttpServletRequest request,
            final HttpServletResponse response,
            final BiFunction<Rights, Rights.Subject, Object> page)
            throws IOException {
        Object answer;
        try {
            final Rights rights = new Rights(nifi(), request.getScheme());
            answer = page.apply(rights, rights.open(parameter(request, "id")));
        } catch (final RuntimeException e) {
            response.setStatus(statusOf(e));
            answer = explain(e);
        }
        response.setContentType("application/json");
        response.setHeader("Cache-Control", "no-store");
        response.getOutputStream().write(Json.write(answer).getBytes(StandardCharsets.UTF_8));
    }

    private static int statusOf(final RuntimeException exception) {
        return switch (exception) {
            case AccessDeniedException e -> HttpServletResponse.SC_FORBIDDEN;
            case ResourceNotFoundException e -> HttpServletResponse.SC_NOT_FOUND;
            default -> UNPROCESSABLE;
        };
    }

    private static Problem explain(final RuntimeException exception) {
        final Problem problem = switch (exception) {
            case AccessDeniedException e ->
                new Problem(String.valueOf(e.getMessage()), "Ask NiFi's administrator for the right.");
            case ResourceNotFoundException e ->
                new Problem(String.valueOf(e.getMessage()), "Run the job, or go back to the canvas.");
            case Failure e ->
                new Problem(
                        e.problem(),
                        e.code() == ErrorCode.TRANSIENT
                                ? "Check that the pool is enabled and the database is up, then try again."
                                : e.remedy());
            case StageFailure e -> new Problem(e.explain().problem(), "");
            case Busy e ->
                new Problem("The database is busy: this waits for %s.".formatted(e.getMessage()), "Try again.");
            case NoUpstream e ->
                new Problem("The source comes from upstream, and no run has come that way yet.", "Run the job once.");
            case NumberFormatException e -> new Problem("The request has a malformed number.", "Refresh the page.");
            case DateTimeParseException e -> new Problem("The request has a malformed time.", "Refresh the page.");
            // The class is not in NiFi's API.
            case RuntimeException e
            when e.getClass().getSimpleName().equals("ControllerServiceDisabledException") ->
                new Problem("The connection pool is not enabled.", "Enable it.");
            default -> {
                LOG.warn("A page could not be read", exception);
                yield new Problem(
                        "The page could not be read: " + exception.getMessage(), "NiFi's log has the details.");
            }
        };
        return new Problem(RunError.tidy(problem.problem), problem.remedy);
    }

    private NiFiWebConfigurationContext nifi() {
        return (NiFiWebConfigurationContext) getServletContext().getAttribute("nifi-web-configuration-context");
    }

    private static <T> T read(final byte[] body, final Class<T> type) {
        if (body.length > MAX_BODY_BYTES) {
            throw Failure.limitExceeded(
                    "The request is longer than %,d bytes.".formatted(MAX_BODY_BYTES), "Shorten it.");
        }
        return Json.read(new String(body, StandardCharsets.UTF_8), type)
                .orElseThrow(() -> Failure.invalidParameter("The request is malformed.", "Refresh the page."));
    }

    private static String parameter(final HttpServletRequest request, final String name) {
        return Optional.ofNullable(request.getParameter(name))
                .orElseThrow(() -> Failure.invalidParameter(
                        "The request lacks %s.".formatted(name), "Open the page from NiFi's canvas."));
    }
}
