package io.incremental.nifi.sandbox.warehouse;

import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.function.Predicate;

/** Generated rows of TPC-H's LINEITEM, the same every time. A scale of 1 is six million of them. */
public record LineItems(double scale) {
    public static final String COLUMNS = """
            L_ORDERKEY, L_PARTKEY, L_SUPPKEY, L_LINENUMBER, L_QUANTITY, L_EXTENDEDPRICE, L_DISCOUNT, L_TAX,
            L_RETURNFLAG, L_LINESTATUS, L_SHIPDATE, L_COMMITDATE, L_RECEIPTDATE, L_SHIPINSTRUCT, L_SHIPMODE,
            L_COMMENT""";

    public static String createTable(final String table) {
        return """
                CREATE TABLE %s (
                    L_ORDERKEY BIGINT, L_PARTKEY BIGINT, L_SUPPKEY BIGINT, L_LINENUMBER INTEGER,
                    L_QUANTITY DECIMAL(12, 2), L_EXTENDEDPRICE DECIMAL(12, 2), L_DISCOUNT DECIMAL(12, 2),
                    L_TAX DECIMAL(12, 2), L_RETURNFLAG VARCHAR(1), L_LINESTATUS VARCHAR(1),
                    L_SHIPDATE DATE, L_COMMITDATE DATE, L_RECEIPTDATE DATE,
                    L_SHIPINSTRUCT VARCHAR(25), L_SHIPMODE VARCHAR(10), L_COMMENT VARCHAR(44))""".formatted(table);
    }

    /** The lines known during a day: all earlier ones and half of its own, so later ones tie with the watermark. */
    public static Predicate<LineItem> knownDuring(final LocalDate day) {
        return line ->
                line.shipDate() < day.toEpochDay() || (line.shipDate() == day.toEpochDay() && line.orderKey() % 2 == 0);
    }

    /** Adds the wanted lines to a table, and returns how many they were. */
    public long load(final Warehouse warehouse, final String table, final Predicate<LineItem> wanted) {
        return Tpch.load(warehouse, table, lines(), wanted);
    }

    /** Writes the wanted lines as CSV, and returns how many they were. */
    public long write(final Path file, final Predicate<LineItem> wanted) throws IOException {
        return Tpch.write(file, lines(), wanted);
    }

    private LineItemGenerator lines() {
        return new LineItemGenerator(scale, 1, 1, Tpch.DISTRIBUTIONS, Tpch::comments);
    }
}
