package io.incremental.nifi.contract;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.dbcp.DBCPService;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.MockProcessContext;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/** A configured processor. Each flow file meets a fresh instance, as it might on another node. */
public record Step(
        Database database,
        Class<? extends Processor> type,
        Map<String, String> properties,
        Consumer<TestRunner> services) {
    /** Adds controller services other than the warehouse's pool. */
    public Step using(Consumer<TestRunner> more) {
        return new Step(database, type, properties, services.andThen(more));
    }

    public Step with(String... namesAndValues) {
        Map<String, String> more = new LinkedHashMap<>(properties);
        for (int index = 0; index < namesAndValues.length; index += 2) {
            more.put(namesAndValues[index], namesAndValues[index + 1]);
        }
        return new Step(database, type, more, services);
    }

    public TestRunner runner() {
        TestRunner runner = TestRunners.newTestRunner(type);
        if (runner.getProcessor().getPropertyDescriptors().stream()
                .anyMatch(property -> property.getName().equals("Connection Pool"))) {
            addPool(runner, "Connection Pool", database);
        }
        services.accept(runner);
        properties.forEach(runner::setProperty);
        return runner;
    }

    public static void addPool(TestRunner runner, String property, Database database) {
        Pool pool = new Pool(database);
        try {
            runner.addControllerService(property, pool);
        } catch (org.apache.nifi.reporting.InitializationException e) {
            throw new IllegalStateException(e);
        }
        runner.enableControllerService(pool);
        runner.setProperty(property, property);
    }

    public Passage send(Passage passage) {
        TestRunner runner = runner();
        MockFlowFile queued = runner.enqueue(passage.content(), passage.attributes());
        // A flow file that is delivered again keeps its uuid, which the runner would replace.
        queued.putAttributes(passage.attributes());
        long slices;
        do {
            slices = runner.getLogger().getInfoMessages().size();
            runner.run();
        } while (!runner.isQueueEmpty() && runner.getLogger().getInfoMessages().size() > slices);
        return outcome(runner, passage);
    }

    public static Passage outcome(TestRunner runner, Passage sent) {
        List<String> bulletins = Stream.concat(
                        runner.getLogger().getWarnMessages().stream(), runner.getLogger().getErrorMessages().stream())
                .map(message -> message.getMsg() + " " + Arrays.toString(message.getArgs()))
                // nifi-mock has no canvas. WorkflowIT covers that part on a real NiFi.
                .filter(message -> !message.contains("This NiFi does not show its queues"))
                .toList();
        for (Relationship relationship : runner.getProcessor().getRelationships()) {
            for (MockFlowFile flowFile : runner.getFlowFilesForRelationship(relationship)) {
                return new Passage(relationship.getName(), flowFile.getAttributes(), flowFile.toByteArray(), bulletins);
            }
        }
        runner.assertQueueNotEmpty();
        return new Passage("waiting", sent.attributes(), sent.content(), bulletins);
    }

    public List<ConfigVerificationResult> verify(Map<String, String> attributes) {
        TestRunner runner = runner();
        return ((VerifiableProcessor) runner.getProcessor())
                .verify(runner.getProcessContext(), runner.getLogger(), attributes);
    }

    /** The messages that the UI would show. */
    public String problems() {
        return ((MockProcessContext) runner().getProcessContext())
                .validate().stream()
                        .filter(result -> !result.isValid())
                        .map(Object::toString)
                        .collect(Collectors.joining("\n"));
    }

    private static final class Pool extends AbstractControllerService implements DBCPService {
        private final Database database;

        Pool(Database database) {
            this.database = database;
        }

        @Override
        public Connection getConnection() {
            try {
                return database.lend();
            } catch (SQLException e) {
                throw new ProcessException(e);
            }
        }
    }
}
