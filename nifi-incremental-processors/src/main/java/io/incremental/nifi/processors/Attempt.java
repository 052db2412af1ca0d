package io.incremental.nifi.processors;

import io.incremental.nifi.catalog.UnknownShape;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.NoUpstream;
import io.incremental.nifi.error.RowLimit;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.sequence.ReopenRun;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.FailurePoint;
import io.incremental.nifi.run.Item;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.LoadOutcome;
import io.incremental.nifi.run.Note;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.RunStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

/** One attempt of a SQL processor to do its work for a flow file, and to route it. */
final class Attempt {
    /** NiFi sets it on a flow file that is replayed from provenance. */
    static final String REPLAY = "flowfile.replay";

    /** With a processor's id, the attribute in which NiFi counts its retries. */
    private static final String RETRIES = "retryCount.";

    private static final String CHECK_STAGE = "Check";

    private final SqlProcessor processor;
    private final ProcessContext context;
    private final ProcessSession session;
    private final ComponentLog logger;
    private final RunFile file;
    private final Settings settings;
    private final String subject;
    private final Journal journal;
    private final Visit visit;
    private boolean reopened;

    Attempt(
            final SqlProcessor processor,
            final ProcessContext context,
            final ProcessSession session,
            final FlowFile flowFile,
            final ComponentLog logger) {
        this.processor = processor;
        this.context = context;
        this.session = session;
        this.logger = logger;
        this.file = new RunFile(session, flowFile, processor.getIdentifier());
        this.settings = new Settings(context, flowFile.getAttributes());
        this.subject = processor.subject(settings);
        final String item = flowFile.getAttribute(RunAttributes.ITEM_NAME);
        this.journal = new Journal(RunError.tidy(
                        processor.getClass().getSimpleName() + " " + subject + (item == null ? "" : " [" + item + "]"))
                .strip());
        this.visit = new Visit(processor, file, journal);
    }

    /** Throws {@link Busy} if the run has to wait. */
    void carryOut() {
        final Run run;
        final Report report;
        final Optional<Item> item;
        final boolean data = processor.readsData() && !file.holdsReport();
        file.sign(context, subject);
        try {
            run = RunAttributes.run(file.attributes());
            item = RunAttributes.item(file.attributes());
            report = data ? Report.start(run) : file.report(run);
        } catch (final Failure e) {
            final RunError error = error("Read Flow File", e);
            processor.unreadable(settings, journal, error);
            file.transfer(fail(error, false));
            return;
        }
        if (item.filter(Item::placeholder).isPresent()) {
            file.transfer(SqlProcessor.SUCCESS);
            return;
        }
        final boolean recovering = file.failedHere(report, journal.processor());
        final boolean resent = markIfResent(recovering);
        if (recovering && file.hasError()) {
            file.pass(List.of(FailurePoint.last(file.attributes()).place()));
        }
        file.noteStart(data ? null : report);
        final Connections.Done done;
        try {
            Activity.working(processor, run, journal);
            done = work(run, resent);
        } catch (final Busy e) {
            if (!reopened) {
                throw e;
            }
            // A rollback would lose the stamp, and the next attempt finds the run open.
            file.transfer(Relationship.SELF);
            return;
        } catch (final RuntimeException e) {
            final RunError error = explain(e);
            // The first error stays on the flow file, because later ones often follow from it.
            final boolean keepsEarlier = file.hasError() && !recovering;
            final Report after = visit.failed(journal.items()
                            .addTo(report, item.orElse(null))
                            .after(run, journal.stages(), journal.notes(), List.of()))
                    .with(processor.status(relationship(error)), keepsEarlier ? report.error() : error);
            final Relationship relationship = fail(error, keepsEarlier);
            if (data) {
                file.keepInAttributes(after);
            } else {
                file.write(run, after);
            }
            processor.sendFailed(settings, file, after, relationship);
            return;
        } finally {
            Activity.ended(journal);
        }
        succeed(report, done, item.orElse(null), recovering);
    }

    /** A retry of a passing fault is nobody's decision, so it must not open a run that has been closed meanwhile. */
    private boolean markIfResent(final boolean recovering) {
        final Map<String, String> attributes = settings.attributes();
        final boolean retried = ErrorCode.TRANSIENT.name().equals(attributes.get(RunAttributes.ERROR_CODE))
                && !RunStatus.FAILED.name().equals(attributes.get(RunAttributes.STATUS));
        final boolean resent =
                processor.reopens() && (attributes.containsKey(REPLAY) || (recovering && file.hasError() && !retried));
        if (resent) {
            file.clear(REPLAY);
            file.clear(RunAttributes.FINISHED);
            stamp(RunAttributes.RESENT_AT);
        }
        return resent;
    }

    private void markReopened() {
        reopened = true;
        stamp(RunAttributes.REOPENED_AT);
    }

    private void stamp(final String attribute) {
        file.put(Map.of(attribute, String.valueOf(System.currentTimeMillis())));
    }

    private Connections.Done work(final Run run, final boolean resent) {
        try {
            final Instant start = Instant.now();
            final Planner planner = processor.planner(settings.reportingTo(journal), file);
            final Connections.Done done = processor
                    .connections()
                    .carryOut(
                            new Settings(context, Map.copyOf(file.attributes())),
                            resent ? new ReopenRun(planner, this::markReopened) : planner,
                            run,
                            journal);
            if (!run.dryRun()) {
                session.getProvenanceReporter()
                        .send(
                                file.flowFile(),
                                done.uri(),
                                journal.processor(),
                                Duration.between(start, Instant.now()).toMillis());
            }
            if (processor.makesObject(settings)) {
                Optional.ofNullable(done.result().lineage().source()).ifPresent(journal.trail()::made);
            }
            return done;
        } catch (final OutOfMemoryError e) {
            throw RowLimit.outOfMemory(e);
        } catch (final UnknownShape e) {
            journal.warn(String.valueOf(e.getMessage()));
            return new Connections.Done(
                    new Result(run, e.passOn(RunAttributes.lineage(file.attributes())), List.of()), "");
        }
    }

    private void succeed(
            final Report report, final Connections.Done done, final @Nullable Item item, final boolean recovered) {
        final Result result = done.result();
        if (recovered) {
            file.clearError();
        }
        if (file.attributes().containsKey(RunAttributes.RESENT_AT) && item == null) {
            final FailurePoint here = new FailurePoint(processor.getIdentifier(), journal.processor(), "");
            file.pass(List.of(here.place(), here.processorId()));
            // Without a subject, two processors of one type have the same name.
            file.pass(subject.isEmpty() ? List.of() : List.of(here.processor()));
        }
        final Settings now = new Settings(context, Map.copyOf(file.attributes()));
        final Relationship relationship = processor.route(now, result);
        final List<LoadOutcome> loads = journal.items().loads().isEmpty()
                ? result.loads().stream()
                        .map(load -> LoadOutcome.of(load, item))
                        .toList()
                : List.of();
        final Report after = visit.succeeded(
                        journal.items()
                                .addTo(report, item)
                                .after(result.run(), journal.stages(), journal.notes(), loads),
                        Load.total(result.loads()),
                        done.uri())
                .with(processor.status(relationship), recovered ? null : report.error());
        keepContentIfRetried(result.progress().isPresent() ? Relationship.SELF : relationship);
        file.write(result.run(), after);
        file.put(RunAttributes.of(result.lineage()));
        if (!result.loads().isEmpty()) {
            file.put(RunAttributes.of(result.rows()));
            Load.total(result.loads())
                    .byName()
                    .forEach((name, count) -> session.adjustCounter("Rows " + name, count, false));
        }
        journal.notes().stream()
                .filter(note -> note.level() == Note.Level.WARNING)
                .forEach(note -> logger.warn("{}", RunError.tidy(note.text())));
        processor.keepOpen(context, file.attributes());
        file.clear(RunAttributes.PROGRESS);
        if (result.progress().isPresent()) {
            file.put(Map.of(RunAttributes.PROGRESS, result.progress().get()));
            logger.info(
                    "{}: {}",
                    journal.processor(),
                    RunError.tidy(result.progress().get()));
            file.transfer(Relationship.SELF);
        } else {
            file.count("Runs to " + relationship.getName());
            processor.send(now, file, after, result);
        }
    }

    /**
     * When NiFi retries a flow file itself, it puts the old content back. If new content was written meanwhile, it also
     * counts the old as released, and then deletes it from under this flow file and its neighbours on disk.
     */
    private void keepContentIfRetried(final Relationship relationship) {
        final String retries = settings.attributes().getOrDefault(RETRIES + processor.getIdentifier(), "0");
        final int retried = retries.matches("\\d{1,9}") ? Integer.parseInt(retries) : 0;
        if (context.isRelationshipRetried(relationship) && retried < context.getRetryCount()) {
            file.keepContent();
        }
    }

    private Relationship fail(final RunError error, final boolean keepsEarlier) {
        logger.error("{}", error.message());
        keepContentIfRetried(relationship(error));
        if (!keepsEarlier) {
            file.setError(error);
        }
        file.clear(RunAttributes.ROWS);
        if (relationship(error).equals(SqlProcessor.RETRY)) {
            file.penalize();
            processor.expectBack(file.flowFile());
            context.yield();
        }
        file.count("Runs to " + relationship(error).getName());
        return relationship(error);
    }

    private static Relationship relationship(final RunError error) {
        return error.code() == ErrorCode.TRANSIENT ? SqlProcessor.RETRY : SqlProcessor.FAILURE;
    }

    private RunError explain(final RuntimeException exception) {
        return switch (exception) {
            case StageFailure e -> error(e.stage(), e.explain());
            case Failure e -> error(CHECK_STAGE, e);
            case NoUpstream e -> error(CHECK_STAGE, e.explain());
            default -> {
                logger.debug("Unexpected failure", exception);
                yield error(
                        CHECK_STAGE,
                        new Failure(
                                ErrorCode.INTERNAL,
                                exception + ".",
                                "Set this processor's log level to DEBUG to see where."));
            }
        };
    }

    private RunError error(final String stage, final Failure failure) {
        return RunError.of(journal.processor(), stage, journal.scratchNames().hideIn(failure));
    }
}
