package io.incremental.nifi.snowflake;

import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.Component;
import io.incremental.nifi.run.Report;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.util.TestRunner;

/** Processors that serve run after run, as on one node. A {@link Step} alone makes a new one for each flow file. */
final class Flow {

    private final Step[] steps;
    private final List<TestRunner> runners;

    Flow(Step... steps) {
        this.steps = steps;
        runners = Stream.of(steps).map(Step::runner).toList();
    }

    /** The run must succeed. */
    Passage run(Passage start) {
        Passage passage = start;
        for (TestRunner runner : runners) {
            runner.clearTransferState();
            runner.enqueue(passage.content(), passage.attributes());
            runner.run();
            passage = Step.outcome(runner, passage).succeeded();
        }
        return passage;
    }

    /** New processors, with the state that these leave when NiFi shuts down. */
    Flow restarted() throws IOException {
        Flow next = new Flow(steps);
        for (int index = 0; index < steps.length; index++) {
            TestRunner runner = runners.get(index);
            runner.shutdown();
            Stateful stateful = runner.getProcessor().getClass().getAnnotation(Stateful.class);
            for (Scope scope : stateful == null ? new Scope[0] : stateful.scopes()) {
                Map<String, String> state =
                        runner.getStateManager().getState(scope).toMap();
                // As NiFi's providers write it.
                DataOutputStream disk = new DataOutputStream(OutputStream.nullOutputStream());
                for (String value : state.values()) {
                    disk.writeUTF(value);
                }
                next.runners.get(index).getStateManager().setState(state, scope);
            }
        }
        return next;
    }

    /** The reports in the state of the last processor. */
    List<Report> held() {
        return Component.find(runners.getLast().getProcessor().getIdentifier()).orElseThrow().jobs().stream()
                .flatMap(job -> job.heldReports().stream())
                .toList();
    }
}
