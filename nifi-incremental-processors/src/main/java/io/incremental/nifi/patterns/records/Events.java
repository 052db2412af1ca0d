package io.incremental.nifi.patterns.records;

import io.incremental.nifi.files.ChangeEvents;
import io.incremental.nifi.files.Records;
import io.incremental.nifi.load.DeleteRules;
import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.sql.Identifier;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A file of Debezium's change events, with the settings that they imply. */
record Events(RecordsSpec spec, Input input) {
    /** Empty for other files, and for a load that keeps the envelopes as they are. */
    static Optional<Events> in(final Input input, final RecordsSpec spec) {
        final LoadRules given = spec.rules();
        if (input.reader().isPresent() || given.key().isEmpty()) {
            return Optional.empty();
        }
        return ChangeEvents.recognise(input.content())
                .filter(own -> own.stream().noneMatch(name -> isAmong(given.key(), name)))
                .map(own -> {
                    final DeleteRules deletes = given.deletes();
                    final LoadRules rules = new LoadRules(
                                    given.key(),
                                    given.versions().isEmpty()
                                            ? List.of(new Identifier(ChangeEvents.POSITION, false))
                                            : given.versions(),
                                    given.drift(),
                                    new DeleteRules(
                                            new Identifier(ChangeEvents.OPERATION, false),
                                            List.of(),
                                            List.of(),
                                            List.of(),
                                            deletes.soft(),
                                            deletes.retain(),
                                            deletes.retention()),
                                    given.history(),
                                    given.tracked())
                            .with(given.loader());
                    final Supplier<Records> events = () -> new ChangeEvents(
                            input.content(),
                            name -> isAmong(rules.key(), name) || isAmong(rules.versions(), name),
                            deletes.soft() || given.history());
                    return new Events(
                            new RecordsSpec(
                                    spec.table(), rules, true, spec.batchId(), spec.tests(), spec.dropWithRows()),
                            new Input(input.content(), input.name(), Optional.of(events)));
                });
    }

    private static boolean isAmong(final List<Identifier> identifiers, final String name) {
        return identifiers.stream().anyMatch(identifier -> identifier.text().equalsIgnoreCase(name));
    }
}
