package io.incremental.nifi.postgresql;

import io.incremental.nifi.capture.Captures;
import io.incremental.nifi.capture.ChangeCapture;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

final class PostgresqlCaptures implements Captures {
    @Override
    public ChangeCapture open(final Warehouse warehouse, final Subject subject, final Optional<Boolean> useTriggers) {
        return new PostgresqlCapture(warehouse, subject);
    }

    @Override
    public Optional<String> obstacle(final Warehouse warehouse, final Relation source) {
        return warehouse
                .read("Check Source", "refresh/obstacle", Map.of("name", warehouse.literal(source.toString())))
                .stream()
                .flatMap(row -> Stream.ofNullable(row.optional(0)))
                .findFirst();
    }

    @Override
    public void stop(final Warehouse warehouse, final Relation changes) {
        PostgresqlCapture.drop(PostgresqlCapture.triggers(warehouse, changes));
    }
}
