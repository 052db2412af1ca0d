package io.incremental.nifi.processors;

import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.Whereabouts;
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

/** A processor at which runs wait and work. It keeps {@link Whereabouts} informed, also while its threads are busy. */
public abstract class RunProcessor extends AbstractSessionFactoryProcessor {
    private static final Duration ROUND = Duration.ofSeconds(20);

    /** A penalty hides a flow file in its queue. NiFi's own retries wait ten minutes at most by default. */
    private static final Duration LONGEST_PENALTY = Duration.ofMinutes(11);

    /** By uuid. Whichever processor takes the flow file next ends its penalty. */
    private static final Map<String, Penalty> PENALIZED = new ConcurrentHashMap<>();

    private final Map<ProcessSession, List<Map<String, String>>> inHand =
            Collections.synchronizedMap(new IdentityHashMap<>());
    private @Nullable Post post;

    RunProcessor() {}

    private record Penalty(RunProcessor processor, Map<String, String> attributes, Instant end) {}

    /** This processor's queues, while it runs. */
    final class Post implements Whereabouts.Station {
        private final ProcessSessionFactory sessions;
        private final CountDownLatch stopped = new CountDownLatch(1);

        private Post(final ProcessSessionFactory sessions) {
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
                Whereabouts.remove(this);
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
        takePost(context, sessions);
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
                letGo(session);
            }
        }
    }

    /** Whether {@link Whereabouts} sees this processor's queues, which NiFi shows it from its first trigger. */
    synchronized boolean isAtPost() {
        return post != null && post.stopped.getCount() > 0;
    }

    @OnStopped
    public synchronized void leavePost() {

        if (post != null) {
            Whereabouts.remove(post);
            post.stopped.countDown();
            post = null;
        }
        PENALIZED.values().removeIf(penalty -> penalty.processor().equals(this));
    }

    /** Call it from the filter that accepts the flow file, so that it is never out of sight. */
    void hold(final ProcessSession session, final FlowFile flowFile) {
        Whereabouts.take(RunAttributes.runId(flowFile.getAttributes()));
        inHand.computeIfAbsent(session, any -> Collections.synchronizedList(new ArrayList<>()))
                .add(flowFile.getAttributes());
        arrived(flowFile);
    }

    /** The flow file is in sight again, so it no longer counts as waiting at the processor that penalized it. */
    static void arrived(final FlowFile flowFile) {
        PENALIZED.remove(flowFile.getAttribute(CoreAttributes.UUID.key()));
    }

    /** Call it once the session has committed or rolled back. */
    void letGo(final ProcessSession session) {
        Objects.requireNonNullElse(inHand.remove(session), List.<Map<String, String>>of())
                .forEach(attributes -> Whereabouts.letGo(RunAttributes.runId(attributes)));
    }

    /** The flow file is going to be tried again. */
    void expectBack(final FlowFile flowFile) {
        PENALIZED.put(
                flowFile.getAttribute(CoreAttributes.UUID.key()),
                new Penalty(this, flowFile.getAttributes(), Instant.now().plus(LONGEST_PENALTY)));
    }

    private synchronized void takePost(final ProcessContext context, final ProcessSessionFactory sessions) {
        if (post == null || post.stopped.getCount() == 0) {
            final Post taken = new Post(sessions);
            post = taken;
            Whereabouts.add(taken);

            Thread.ofVirtual().name("Keep Runs Open").start(() -> makeRounds(context, taken));
        }
    }

    private void makeRounds(final ProcessContext context, final Post own) {
        try {
            while (!own.stopped.await(ROUND.toSeconds(), TimeUnit.SECONDS)) {
                final List<Map<String, String>> files = new ArrayList<>(own.waiting());
                synchronized (inHand) {
                    inHand.values().forEach(files::addAll);
                }
                files.removeIf(attributes -> !attributes.containsKey(RunAttributes.SEQUENCE)
                        || attributes.containsKey(RunAttributes.FINISHED));
                files.forEach(attributes -> Whereabouts.sight(RunAttributes.runId(attributes)));
                files.forEach(attributes -> keepOpen(context, attributes));
            }
        } catch (final InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
