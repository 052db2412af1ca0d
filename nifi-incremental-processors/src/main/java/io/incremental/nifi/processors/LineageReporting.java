package io.incremental.nifi.processors;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.openlineage.LineageSender;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RunStatus;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Optional;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.util.StandardValidators;
import org.jspecify.annotations.Nullable;

/** FinishJob's properties for OpenLineage, and its sender while it runs. */
final class LineageReporting {
    static final PropertyDescriptor URL = Properties.parsed(
                    "OpenLineage URL",
                    "Where each finished run is sent as OpenLineage events, such as http://marquez:5000/api/v1/lineage."
                            + " A receiver that is down raises a bulletin, and neither delays nor fails a run.",
                    LineageReporting::address)
            .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
            .build();
    static final PropertyDescriptor NAMESPACE = Properties.parsed(
                    "OpenLineage Namespace", "The namespace of the jobs.", name -> {})
            .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
            .required(true)
            .defaultValue("nifi")
            .dependsOn(URL)
            .build();
    static final PropertyDescriptor API_KEY = new PropertyDescriptor.Builder()
            .name("OpenLineage API Key")
            .description("Sent as a bearer token.")
            .sensitive(true)
            .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
            .dependsOn(URL)
            .build();

    private volatile @Nullable LineageSender sender;

    void start(final ProcessContext context, final ComponentLog logger) {
        final Settings settings = new Settings(context, Map.of());
        sender = settings.optional(URL, LineageReporting::address)
                .map(url -> new LineageSender(
                        url,
                        settings.get(NAMESPACE, String::strip),
                        settings.optional(API_KEY, String::strip).orElse(null),
                        warning -> logger.warn("{}", warning)))
                .orElse(null);
    }

    /** Only a real run that has ended made anything. */
    void send(final Report report) {
        final LineageSender open = sender;
        if (open != null
                && !report.dryRun()
                && report.status() != RunStatus.RUNNING
                && Phase.parse(report.phase()) == Phase.RUN) {
            open.send(report);
        }
    }

    void stop() {
        Optional.ofNullable(sender).ifPresent(LineageSender::close);
        sender = null;
    }

    private static URI address(final String typed) {
        try {
            final URI url = new URI(typed.strip());
            if (url.getRawAuthority() != null && String.valueOf(url.getScheme()).matches("(?i)https?")) {
                return url;
            }
            throw new URISyntaxException(typed, "No HTTP address");
        } catch (final URISyntaxException e) {
            throw Failure.invalidSetting(
                    "This is not an HTTP address.", "Write it as in http://marquez:5000/api/v1/lineage.");
        }
    }
}
