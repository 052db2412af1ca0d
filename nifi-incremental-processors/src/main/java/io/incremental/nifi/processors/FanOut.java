package io.incremental.nifi.processors;

import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.foreach.Items;
import io.incremental.nifi.run.Item;
import io.incremental.nifi.run.ItemOutcome;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Parameters;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.sql.Digest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.processor.Relationship;

/** Makes a flow file per item. Only the first carries the run's report so far, which keeps the cost linear. */
final class FanOut {
    private final RunFile parent;
    private final Report report;
    private final Run run;
    private final List<Map<String, String>> items;
    private final List<String> names;
    private final Item.Origin origin;

    FanOut(
            final RunFile parent,
            final Report report,
            final Result result,
            final String processor,
            final String processorId) {
        this.parent = parent;
        this.report = report;
        this.run = result.run();
        this.items = result.items();
        this.names = Items.names(items);
        this.origin = new Item.Origin(
                Digest.of(Json.write(items)),
                processor,
                processorId,
                parent.attributes().get(RunAttributes.RESENT_AT),
                result.lineage().source(),
                result.lineage().feed());
    }

    void send(final Relationship relationship) {
        if (items.isEmpty()) {
            parent.put(Map.of(RunAttributes.ITEM, Json.write(new Item(origin, 0, 0, "", List.of(), Map.of()))));
            parent.transfer(relationship);
            return;
        }
        for (int index = 0; index < items.size(); index++) {
            final Parameters fields = new Parameters(items.get(index));
            final Map<String, String> hidden = new HashMap<>(run.parameters().asMap());
            hidden.keySet().removeIf(name -> !fields.asMap().containsKey(name));
            final Item item = new Item(
                    origin,
                    index,
                    items.size(),
                    names.get(index),
                    List.copyOf(fields.asMap().keySet()),
                    hidden);
            final Run own = run.with(fields);
            final RunFile child = parent.child();
            child.write(own, reportOf(index).after(own, List.of(), List.of(), List.of()));
            child.put(Map.of(RunAttributes.ITEM, Json.write(item), RunAttributes.ITEM_NAME, item.name()));
            child.transfer(relationship);
        }
        parent.remove();
    }

    /** The last item lists the names too, so that a time-out can give them even if the first is missing. */
    private Report reportOf(final int index) {
        if (index > 0) {
            return report.holding(index == items.size() - 1 ? pending() : List.of(), List.of(), List.of(), List.of())
                    .withSteps(List.of());
        }
        // A run that is sent again reports its items' loads again.
        final boolean again = origin.resentAt() != null;
        return report.holding(
                Stream.concat(
                                report.items().stream()
                                        .filter(item -> !item.id().startsWith(origin.id())),
                                pending().stream())
                        .toList(),
                report.loads().stream()
                        .filter(load -> !(again && String.valueOf(load.item()).startsWith(origin.id())))
                        .toList(),
                report.notes(),
                report.stages());
    }

    private List<ItemOutcome> pending() {
        return IntStream.range(0, items.size())
                .mapToObj(index -> ItemOutcome.pending(Item.id(origin.id(), index), names.get(index)))
                .toList();
    }
}
