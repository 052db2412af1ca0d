package io.incremental.nifi.postgresql;

import io.incremental.nifi.capture.Captures;
import io.incremental.nifi.capture.ChangeCapture;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

final class PostgresqlCaptures implements Captures {
    @Override
    public ChangeCapture open(final Warehouse warehouse, final Subject subject, final Optional<Boolean> useTriggers) {
        return new PostgresqlCapture(warehouse, subject, PostgresqlCapture.Mode.PLAIN);
    }

    @Override
    public ChangeCapture openBounded(final Warehouse warehouse, final Subject subject, final Columns read) {
        return new PostgresqlCapture(warehouse, subject, PostgresqlCapture.Mode.BOUNDED);
    }

    @Override
    public ChangeCapture openStrict(final Warehouse warehouse, final Subject subject) {
        return new PostgresqlCapture(warehouse, subject, PostgresqlCapture.Mode.STRICT);
    }

    @Override
    public ChangeCapture watch(final Warehouse warehouse, final Relation table, final Relation name) {
        final Subject subject = Subject.watching(warehouse.syntax(), table, name);
        if (!new Catalog(warehouse, Lineage.NONE).lookUp(name).exists()) {
            // Without the trigger, the table counts as edited.
            stop(warehouse, name);
            final Columns marker = subject.key().with(List.of(new Column("incr_change", "VARCHAR", Kind.TEXT)));
            new Tables(warehouse).create("Create Edit Log", name, marker.plus(subject.key()));
        }
        return new PostgresqlCapture(warehouse, subject, PostgresqlCapture.Mode.PLAIN);
    }

    @Override
    public boolean seesOneSnapshot() {
        return false;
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
