package io.incremental.nifi.template;

import io.incremental.nifi.error.Failure;
import java.io.StringReader;
import java.io.Writer;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.velocity.Template;
import org.apache.velocity.VelocityContext;
import org.apache.velocity.app.event.EventCartridge;
import org.apache.velocity.runtime.RuntimeInstance;
import org.apache.velocity.runtime.parser.ParseException;
import org.apache.velocity.runtime.resource.loader.StringResourceLoader;
import org.apache.velocity.util.RuntimeServicesAware;
import org.apache.velocity.util.StringBuilderWriter;
import org.apache.velocity.util.introspection.Uberspect;
import org.jspecify.annotations.Nullable;
import org.slf4j.helpers.NOPLogger;

/** Velocity in strict mode, reading no files. */
class Engine extends RuntimeInstance {
    /** For the bundle's own templates and those of a Template Folder, which may call any public method. */
    static final Engine TRUSTED = new Engine(new RecordMembers());

    private final Uberspect members;

    Engine(final Uberspect members) {
        this.members = members;
        setProperty(RUNTIME_LOG_INSTANCE, NOPLogger.NOP_LOGGER);
        setProperty(RUNTIME_REFERENCES_STRICT, true);
        setProperty(STRICT_MATH, true);
        setProperty(VM_ARGUMENTS_STRICT, true);
        setProperty(VM_PERM_INLINE_LOCAL, true);
        setProperty(SPACE_GOBBLING, "lines");
        setProperty(RUNTIME_STRING_INTERNING, false);
        setProperty(PARSER_POOL_SIZE, 2);
        setProperty(RESOURCE_LOADERS, "string");
        setProperty("resource.loader.string.class", StringResourceLoader.class.getName());
        init();
        List.of("include", "parse", "evaluate").forEach(this::removeDirective);
        if (members instanceof RuntimeServicesAware aware) {
            aware.setRuntimeServices(this);
        }
        members.init();
    }

    @Override
    public final Uberspect getUberspect() {
        return members;
    }

    final Template compile(final String name, final String text) throws ParseException {
        final Template template = new Template();
        template.setName(name);
        template.setRuntimeServices(this);

        template.setData(parse(new StringReader(text), template));
        template.initDocument();
        return template;
    }

    static String merge(final Template template, final VelocityContext context) {
        final Writer output = new StringBuilderWriter();
        template.merge(context, output);
        return output.toString();
    }

    /** Passes each value that a template prints through a function, inside double-quoted strings too. */
    static VelocityContext printing(
            final VelocityContext context, final Function<@Nullable Object, @Nullable String> printer) {
        final EventCartridge events = new EventCartridge();
        events.addReferenceInsertionEventHandler((ignored, reference, value) -> printer.apply(value));
        events.attachToContext(context);
        return context;
    }

    /** Velocity wraps whatever a called method throws. */
    static Optional<Failure> failureIn(final Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .filter(Failure.class::isInstance)
                .map(Failure.class::cast)
                .findFirst();
    }
}
