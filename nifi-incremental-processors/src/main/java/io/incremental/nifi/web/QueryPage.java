package io.incremental.nifi.web;

import io.incremental.nifi.catalog.QueryConsole;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.patterns.inspect.RowQuery;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.plan.WorkKeys;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.services.DuckDbConnectionPool;
import io.incremental.nifi.template.TemplateFolder;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Objects;
import org.apache.nifi.dbcp.DBCPService;
import org.apache.nifi.web.NiFiWebConfigurationContext;
import org.apache.nifi.web.UiExtensionType;

/** The console of a pool whose warehouse offers one. */
record QueryPage(Rights rights, Rights.Subject subject, NiFiWebConfigurationContext nifi) {
    static final int MAX_ROWS = 1000;

    record Query(String sql) {
        Query {
            Objects.requireNonNull(sql);
        }
    }

    Grid run(final Query query) {
        rights.requireModify(subject);
        if (subject.kind() != UiExtensionType.ControllerServiceConfiguration
                || !subject.details().getType().equals(DuckDbConnectionPool.class.getName())
                || !(nifi.getControllerService(subject.id(), subject.id()) instanceof DBCPService pool)) {
            throw noConsole();
        }
        if (!"ENABLED".equals(subject.details().getState())) {
            throw Failure.invalidSetting("The service is not enabled.", "Enable it.");
        }
        return PageReader.withConnection(subject.id(), () -> {
            try (Connection connection = pool.getConnection()) {
                final Warehouse warehouse = new RunContext(
                        connection,
                        PageReader.RUN,
                        new Journal(""),
                        PageReader.TIME_LIMIT,
                        TemplateFolder.NONE,
                        new WorkKeys(Lineage.NONE, "", Instant.now()));
                final QueryConsole console =
                        warehouse.dialect().extension(QueryConsole.class).orElseThrow(QueryPage::noConsole);
                return Grid.of(console.run(warehouse, query.sql(), MAX_ROWS + 1, RowQuery.VALUE_LENGTH + 1), MAX_ROWS);
            } catch (final SQLException e) {
                throw new Failure(
                        ErrorCode.TRANSIENT,
                        "The database did not answer: %s.".formatted(e.getMessage()),
                        "Try again.",
                        e);
            }
        });
    }

    private static Failure noConsole() {
        return Failure.unsupported("This component has no console.", "Open Advanced on a DuckDbConnectionPool.");
    }
}
