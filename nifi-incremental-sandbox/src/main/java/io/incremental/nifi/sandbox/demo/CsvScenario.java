package io.incremental.nifi.sandbox.demo;

import io.incremental.nifi.sandbox.templates.LoadCsvFiles;
import io.incremental.nifi.sandbox.templates.Template;
import io.incremental.nifi.sandbox.warehouse.DuckDbWarehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/** Merges two files that differ in separator, decimal mark and header. */
public final class CsvScenario implements Scenario {

    /** Writes a file that is old enough for the flow to take it at once. */
    public static void deliver(final Path folder, final String name, final String content) {
        try {
            final Path file = Files.writeString(Files.createDirectories(folder).resolve(name), content);
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofMinutes(1))));
        } catch (final IOException exception) {
            throw new UncheckedIOException(exception);
        }
    }

    @Override
    public Template template() {
        return new LoadCsvFiles();
    }

    @Override
    public void play(final Performance demo) {
        final Path inbox = ((DuckDbWarehouse) demo.warehouse()).file().resolveSibling("inbox");
        demo.flow().setParameters(Map.of("Folder", inbox.toString(), "Key", "ID"));
        demo.warehouse()
                .execute("CREATE TABLE PAYMENTS (ID INTEGER, PAYEE VARCHAR, AMOUNT DECIMAL(12, 2), DUE DATE)", """
                CREATE TABLE EXPECTED AS FROM (VALUES
                    (1, 'Lamps, Inc.', 1234567.89, DATE '2024-01-31'),
                    (2, '007 Tools', 25.00, DATE '2024-03-15'),
                    (3, 'Café Sud', 9.50, NULL)) AS t (ID, PAYEE, AMOUNT, DUE)""");
        deliver(
                inbox,
                "january.csv",
                "id,payee,amount,due\n1,\"Lamps, Inc.\",1234567.89,2024-01-31\n2,007 Tools,20,2024-02-15\n");
        demo.flow().startExceptSources();
        demo.run(LoadCsvFiles.CHECK);
        demo.run(LoadCsvFiles.FILES);
        deliver(
                inbox,
                "february.csv",
                "\uFEFFPayments in February;;;\r\nDue;Amount;ID;Payee\r\n2024-03-15;25,00;2;007"
                        + " Tools\r\n;9,5;3;Café Sud\r\n");
        demo.run(LoadCsvFiles.FILES);
        demo.show("PAYMENTS", "SELECT ID, PAYEE, AMOUNT, DUE FROM PAYMENTS ORDER BY ID");
        demo.requireEqual("PAYMENTS", "EXPECTED", "ID, PAYEE, AMOUNT, DUE");
    }
}
