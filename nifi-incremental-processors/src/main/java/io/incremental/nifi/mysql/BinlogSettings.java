package io.incremental.nifi.mysql;

import io.incremental.nifi.changelog.ChangeLog;
import io.incremental.nifi.changelog.LogSource;
import io.incremental.nifi.plan.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** What reading a binlog needs of the server and of the user. */
record BinlogSettings(Map<String, String> variables) {
    private static final String NAMES = "'log_bin', 'binlog_format', 'binlog_row_image', 'binlog_row_value_options',"
            + " 'log_bin_compress', 'log_slave_updates', 'log_replica_updates',"
            + " 'read_only', 'server_id', 'server_uuid', 'version'";

    static BinlogSettings of(final LogSource source) {
        return new BinlogSettings(
                source
                        .read("Read Log Settings", "SHOW GLOBAL VARIABLES WHERE Variable_name IN (%s)".formatted(NAMES))
                        .stream()
                        .collect(Collectors.toMap(row -> row.text(0), row -> row.text(1))));
    }

    String server() {
        return variables.getOrDefault("server_uuid", "server " + variables.get("server_id"));
    }

    /** MySQL renamed the statement in 8.2. */
    String statusStatement() {
        final String version = variables.getOrDefault("version", "");
        return version.contains("MariaDB") || version.matches("(?:5\\.|8\\.[01]\\.).*")
                ? "SHOW MASTER STATUS"
                : "SHOW BINARY LOG STATUS";
    }

    List<ChangeLog.Problem> problems(final LogSource source, final MysqlVendor vendor) {
        final List<ChangeLog.Problem> problems = new ArrayList<>();
        final BiConsumer<String, String> add =
                (text, remedy) -> problems.add(new ChangeLog.Problem(text, remedy, true));
        if (vendor.mariaDbDriver() != vendor.mariaDbServer()) {
            add.accept(
                    "Debezium borrows the Source Connection Pool's driver, and needs the server's own.",
                    "Give the pool %s."
                            .formatted(vendor.mariaDbServer() ? "MariaDB Connector/J" : "MySQL Connector/J"));
        }
        final Map<String, String> needed = new TreeMap<>(Map.of(
                "log_bin",
                "ON",
                "binlog_format",
                "ROW",
                "binlog_row_image",
                "FULL",
                "log_bin_compress",
                "OFF",
                "binlog_row_value_options",
                ""));
        // A replica's own binlog lacks what it has replicated, unless it is told otherwise.
        if (!"OFF".equals(variables.get("read_only"))) {
            needed.put(
                    variables.containsKey("log_replica_updates") ? "log_replica_updates" : "log_slave_updates", "ON");
        }
        needed.forEach((name, value) -> {
            if (!variables.getOrDefault(name, value).equalsIgnoreCase(value)) {
                add.accept(
                        "%s is %s.".formatted(name, variables.get(name)),
                        "Set %s to '%s' on the server.".formatted(name, value));
            }
        });
        final String grants = source.read("Read Grants", "SHOW GRANTS").stream()
                .map(row -> row.text(0))
                .filter(grant -> grant.contains(" ON *.* "))
                .map(grant -> grant.substring(0, grant.indexOf(" ON *.* ")))
                .collect(Collectors.joining(" "));
        final List<String> privileges = vendor.mariaDbServer()
                ? List.of("REPLICATION SLAVE", "BINLOG MONITOR")
                : List.of("REPLICATION SLAVE", "REPLICATION CLIENT", "PROCESS");
        privileges.stream()
                .filter(privilege -> !grants.contains(privilege) && !grants.contains("ALL PRIVILEGES"))
                .forEach(privilege -> add.accept(
                        "The user lacks the privilege %s.".formatted(privilege),
                        "Grant it %s ON *.*.".formatted(privilege)));
        if (problems.isEmpty()
                && !logs(source.read("Read Log Status", statusStatement()).getFirst(), source.schema())) {
            add.accept(
                    "The binlog leaves out the schema %s.".formatted(source.schema()),
                    "Change the server's binlog_do_db or binlog_ignore_db.");
        }
        return problems;
    }

    private static boolean logs(final Row status, final String schema) {
        return status.text(2).isEmpty()
                ? !List.of(status.text(3).split(",", -1)).contains(schema)
                : List.of(status.text(2).split(",", -1)).contains(schema);
    }
}
