package io.incremental.nifi.web;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.authorization.AccessDeniedException;
import org.apache.nifi.web.ComponentDetails;
import org.apache.nifi.web.ConfigurationAction;
import org.apache.nifi.web.NiFiWebConfigurationContext;
import org.apache.nifi.web.NiFiWebRequestContext;
import org.apache.nifi.web.ResourceNotFoundException;
import org.apache.nifi.web.UiExtensionType;

/** What NiFi lets the user of one request do. Ask on that request's thread, where NiFi knows the user. */
final class Rights {
    private final NiFiWebConfigurationContext nifi;
    private final String scheme;
    private final Map<String, Boolean> readable = new HashMap<>();
    private final Map<String, Boolean> modifiable = new HashMap<>();

    Rights(final NiFiWebConfigurationContext nifi, final String scheme) {
        this.nifi = nifi;
        this.scheme = scheme;
    }

    /** A component that the user may read. */
    record Subject(ComponentDetails details, UiExtensionType kind) {
        String id() {
            return details.getId();
        }

        String type() {
            return details.getType().replaceFirst(".*\\.", "");
        }
    }

    private record Request(UiExtensionType kind, String scheme, String id) implements NiFiWebRequestContext {
        @Override
        public UiExtensionType getExtensionType() {
            return kind;
        }

        @Override
        public String getScheme() {
            return scheme;
        }

        @Override
        public String getId() {
            return id;
        }
    }

    /** The page's address does not say whether its component is a processor or a service. */
    Subject open(final String id) {
        try {
            return open(UiExtensionType.ProcessorConfiguration, id);
        } catch (final ResourceNotFoundException noProcessor) {
            return open(UiExtensionType.ControllerServiceConfiguration, id);
        }
    }

    /** A processor that has been deleted has no policy left. Whoever may read the run may read its part. */
    boolean mayRead(final String id) {
        return readable.computeIfAbsent(id, any -> allows(() -> open(id), true));
    }

    boolean mayModifyProcessor(final String id) {
        return modifiable.computeIfAbsent(
                id, any -> allows(() -> authorizeChange(UiExtensionType.ProcessorConfiguration, id, List.of()), false));
    }

    boolean mayModify(final Subject subject) {
        return allows(() -> requireModify(subject), false);
    }

    void requireModify(final Subject subject) {
        authorizeChange(subject.kind, subject.id(), List.of());
    }

    void requirePool(final String id) {
        open(UiExtensionType.ControllerServiceConfiguration, id);
    }

    boolean mayReadPool(final String id) {
        return allows(() -> requirePool(id), false);
    }

    /** Adds an entry to NiFi's Flow Configuration History. */
    void audit(final Subject subject, final String field, final String before, final String after) {
        authorizeChange(
                subject.kind,
                subject.id(),
                List.of(new ConfigurationAction.Builder()
                        .id(subject.id())
                        .name(subject.details.getName())
                        .type(subject.type())
                        .field(field)
                        .previousValue(before)
                        .value(after)
                        .build()));
    }

    String user() {
        return nifi.getCurrentUserIdentity();
    }

    private Subject open(final UiExtensionType kind, final String id) {
        return new Subject(nifi.getComponentDetails(new Request(kind, scheme, id)), kind);
    }

    /** Saving no actions is the one call that checks the right to modify, and changes nothing. */
    private void authorizeChange(final UiExtensionType kind, final String id, final List<ConfigurationAction> actions) {
        nifi.saveActions(new Request(kind, scheme, id), actions);
    }

    private static boolean allows(final Runnable check, final boolean ifGone) {
        try {
            check.run();
            return true;
        } catch (final AccessDeniedException e) {
            return false;
        } catch (final ResourceNotFoundException e) {
            return ifGone;
        }
    }
}
