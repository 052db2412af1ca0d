package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.incremental.nifi.run.Packed;
import io.incremental.nifi.snowflake.TranslatedSnowflake;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.Test;

/** The look-ups that another release, or a damaged disk, has left in a processor's state. */
class StoredRoutinesTest extends Contract {
    @Override
    protected TestWarehouse open() {
        return new TranslatedSnowflake();
    }

    @Test
    void theyChangeNoResult() throws IOException {
        tables("INTEGER", "src");
        insert("src", "(0, 'a', 0)");
        Step window = incremental("Source", "src");
        TestRunner first = window.runner();
        for (int run = 0; run < 3; run++) {
            load(first);
        }
        first.shutdown();
        Map<String, String> stored =
                first.getStateManager().getState(Scope.LOCAL).toMap();
        assertThat(stored).isNotEmpty();

        List<UnaryOperator<String>> changes = List.of(
                text -> edited(
                        text,
                        routine -> routine.findValues("fields").stream()
                                .filter(fields -> !fields.isEmpty())
                                .forEach(fields -> ((ArrayNode) fields).add(((ArrayNode) fields).remove(0)))),
                text -> edited(text, routine -> routine.set("earlier", routine.remove("last"))),
                text -> text.substring(0, text.length() / 2));
        int id = 0;
        for (UnaryOperator<String> change : changes) {
            Map<String, String> state = new HashMap<>(stored);
            state.replaceAll((key, text) -> change.apply(text));
            TestRunner next = window.runner();
            next.getStateManager().setState(state, Scope.LOCAL);
            insert("src", "(%d, 'a', 0)".formatted(++id));
            load(next);
        }
        assertThat(target()).containsExactly("0|a", "1|a", "2|a", "3|a");
    }

    private static String edited(String packed, Consumer<ObjectNode> edit) {
        ObjectNode routine = Packed.read(packed, ObjectNode.class).orElseThrow();
        edit.accept(routine);
        return Packed.of(routine);
    }

    private void load(TestRunner window) {
        Passage start = start();
        window.clearTransferState();
        window.enqueue(start.content(), start.attributes());
        window.run();
        Step.outcome(window, start).succeeded().through(stage()).succeeded();
    }
}
