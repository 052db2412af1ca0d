package io.incremental.nifi.processors;

import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.RunTracker;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.AbstractSessionFactoryProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.exception.TerminatedTaskException;
import org.jspecify.annotations.Nullable;

/** A processor at which runs wait and work. It keeps {@link RunTracker} informed, also while its threads are busy. */
public abstract class RunProcessor extends AbstractSessionFactoryProcessor {
    private static final Duration ROUND = Duration.ofSeconds(20);

    /** A penalty hides a flow file in its queue. NiFi's own retries wait ten minutes at most by default. */
    private static final Duration LONGEST_PENALTY = Duration.ofMinutes(11);

    /** By uuid. Whichever processor takes the flow file next ends its penalty. */
    private static final Map<String, Penalty> PENALIZED = new ConcurrentHashMap<>();

    private final Map<ProcessSession, List<Map<String, String>>> inProgress =
            Collections.synchronizedMap(new IdentityHashMap<>());
    private @Nullable OwnQueues queues;

    RunProcessor() {}

    private record Penalty(RunProcessor processor, Map<String, String> attributes, Instant end) {}

    /** This processor's queues, while it runs. */
    final class OwnQueues implements RunTracker.Queues {
        private final ProcessSessionFactory sessions;
        private final CountDownLatch stopped = new CountDownLatch(1);

        private OwnQueues(final ProcessSessionFactory sessions) {
            this.sessions = sessions;
        }

        RunProcessor processor() {
            return RunProcessor.this;
        }

        @Override
        public List<Map<String, String>> waiting() {
            PENALIZED.values().removeIf(penalty -> penalty.end().isBefore(Instant.now()));
            try {
                final ProcessSession session = sessions.createSession();
                final List<FlowFile> queued = Join.queued(session);
                session.rollback();
                return Stream.concat(
                                queued.stream().map(FlowFile::getAttributes),
                                PENALIZED.values().stream()
                                        .filter(penalty -> penalty.processor().equals(processor()))
                                        .map(Penalty::attributes))
                        .toList();
            } catch (final TerminatedTaskException e) {
                RunTracker.remove(this);
                stopped.countDown();
                return List.of();
            }
        }
    }

    abstract void onTrigger(ProcessContext context, ProcessSession session);

    /** Tells other nodes that the run lives, if this processor can. */
    void keepOpen(final ProcessContext context, final Map<String, String> attributes) {}

    @Override
    public final void onTrigger(final ProcessContext context, final ProcessSessionFactory sessions) {
        startTracking(context, sessions);
        final ProcessSession session = sessions.createSession();
        boolean committed = false;
        try {
            onTrigger(context, session);
            session.commitAsync();
            committed = true;
        } finally {
            try {
                if (!committed) {
                    session.rollback(true);
                }
            } finally {
                release(session);
            }
        }
    }

    /** Whether {@link RunTracker} sees this processor's queues, which NiFi shows it from its first trigger. */
    synchronized boolean isTracked() {
        return queues != null && queues.stopped.getCount() > 0;
    }

    @OnStopped
    public synchronized void stopTracking() {

        if (queues != null) {
            RunTracker.remove(queues);
            queues.stopped.countDown();
            queues = null;
        }
        PENALIZED.values().removeIf(penalty -> penalty.processor().equals(this));
    }

    /** Call it from the filter that accepts the flow file, so that it is never out of sight. */
    void hold(final ProcessSession session, final FlowFile flowFile) {
        RunTracker.take(RunAttributes.runId(flowFile.getAttributes()));
        inProgress
                .computeIfAbsent(session, any -> Collections.synchronizedList(new ArrayList<>()))
                .add(flowFile.getAttributes());
        arrived(flowFile);
    }

    /** The flow file is in sight again, so it no longer counts as waiting at the processor that penalized it. */
    static void arrived(final FlowFile flowFile) {
        PENALIZED.remove(flowFile.getAttribute(CoreAttributes.UUID.key()));
    }

    /** Call it once the session has committed or rolled back. */
    void release(final ProcessSession session) {
        Objects.requireNonNullElse(inProgress.remove(session), List.<Map<String, String>>of())
                .forEach(attributes -> RunTracker.release(RunAttributes.runId(attributes)));
    }

    /** The flow file is going to be tried again. */
    void expectBack(final FlowFile flowFile) {
        PENALIZED.put(
                flowFile.getAttribute(CoreAttributes.UUID.key()),
                new Penalty(this, flowFile.getAttributes(), Instant.now().plus(LONGEST_PENALTY)));
    }

    private synchronized void startTracking(final ProcessContext context, final ProcessSessionFactory sessions) {
        if (queues == null || queues.stopped.getCount() == 0) {
            final OwnQueues taken = new OwnQueues(sessions);
            queues = taken;
            RunTracker.add(taken);

            Thread.ofVirtual().name("Keep Runs Open").start(() -> keepRunsOpen(context, taken));
        }
    }

    private void keepRunsOpen(final ProcessContext context, final OwnQueues own) {
        try {
            while (!own.stopped.await(ROUND.toSeconds(), TimeUnit.SECONDS)) {
                final List<Map<String, String>> files = new ArrayList<>(own.waiting());
                synchronized (inProgress) {
                    inProgress.values().forEach(files::addAll);
                }
                files.removeIf(attributes -> !attributes.containsKey(RunAttributes.SEQUENCE)
                        || attributes.containsKey(RunAttributes.FINISHED));
                files.forEach(attributes -> RunTracker.noteFound(RunAttributes.runId(attributes)));
                files.forEach(attributes -> keepOpen(context, attributes));
            }
        } catch (final InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
