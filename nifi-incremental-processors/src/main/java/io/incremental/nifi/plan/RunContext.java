package io.incremental.nifi.plan;

import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunNumber;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.template.TemplateFolder;
import io.incremental.nifi.template.Variables;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A warehouse as one processor uses it for one run. Only planners, and what records runs, need to know the run. */
public final class RunContext extends Warehouse {
    private final Run run;
    private final WorkKeys keys;
    private @Nullable ReadAhead ahead;
    private ChangeHint hint = new ChangeHint(ChangeHint.Memory.NONE);
    private @Nullable Relay relay;

    /** The connection must be in auto-commit mode. */
    public RunContext(
            final Connection connection,
            final Run run,
            final Journal journal,
            final Duration timeout,
            final TemplateFolder overrides,
            final WorkKeys keys)
            throws SQLException {
        super(connection, run, journal, timeout, overrides);
        this.run = run;
        this.keys = keys;
    }

    private RunContext(final RunContext other, final Run run) {
        super(other);
        this.run = run;
        this.keys = other.keys;
    }

    /** For SQL that outlives this run, and so must not hold its number. */
    public RunContext unnumbered() {
        return new RunContext(this, new Run(run.id(), run.job(), run.phase(), run.dryRun(), run.parameters(), null));
    }

    public Run run() {
        return run;
    }

    /** Tells the work that the parts describe from this run's other work, and is the same on a replay. */
    public String workKey(final String... parts) {
        final String key = keys.of(
                Digest.of(String.join("\0", parts), Json.write(run.parameters().asMap())));
        willUse("key", key);
        return key;
    }

    /** When the run began, by NiFi's clock. No log has an older entry of it. */
    public Instant runStart() {
        return keys.runStart();
    }

    /** What a user's SQL template can refer to. */
    public Variables variables(final @Nullable Relation object, final @Nullable Relation source) {
        final RunNumber ticket = run.ticket();
        final Map<String, String> objects = new HashMap<>();
        Optional.ofNullable(object).ifPresent(name -> objects.put("this", name.toString()));
        Optional.ofNullable(source).ifPresent(name -> objects.put("source", name.toString()));
        return new Variables(
                run.parameters().asMap(),
                objects,
                run.job(),
                run.id(),
                run.phase().label(),
                ticket == null ? null : ticket.number());
    }

    /** Lets the flow file tell later processors of some work. */
    public void noteWork(final String digest) {
        keys.note(digest);
    }

    /** Says that this run will not come to a look-up that earlier ones made, so that it is not read ahead in vain. */
    public void willSkip(final String stage) {
        if (ahead != null) {
            ahead.stopBefore(stage);
        }
    }

    /** Names a value of its look-ups that moves from run to run, so that those can be read ahead all the same. */
    public void willUse(final String name, final String value) {
        if (ahead != null) {
            ahead.bind(name, value);
        }
    }

    /** Whether this processor's load is likely to find changes. */
    public ChangeHint changeHint() {
        return hint;
    }

    /** A value that moves when the source is written. Null where no later run would compare it. */
    public @Nullable String changeToken(final Relation source) {
        return ahead == null ? null : hint.read(this, source);
    }

    /** For the processor that makes a window. */
    public void openRelay(final Relation view, final Relation source) {
        if (ahead != null) {
            relay = Relay.open(run.id(), view, source, changeToken(source));
        }
    }

    /** For the processor that loads a window. */
    public Optional<Relay> relayOf(final Relation view) {
        return Relay.find(run.id(), view);
    }

    Optional<Relay> openedRelay() {
        return Optional.ofNullable(relay);
    }

    void follow(final ReadAhead reader, final ChangeHint remembered) {
        hint = remembered;
        ahead = reader;
        executor().readAhead(reader);
    }
}
