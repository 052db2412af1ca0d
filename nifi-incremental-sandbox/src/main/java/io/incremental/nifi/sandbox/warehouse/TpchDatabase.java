package io.incremental.nifi.sandbox.warehouse;

import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.util.List;
import java.util.stream.Collectors;

/** The eight tables of TPC-H with their primary keys, in a database's default schema. A scale of 1 is a gigabyte. */
public record TpchDatabase(Warehouse database, double scale) {
    public static List<String> tables() {
        return TpchTable.getTables().stream().map(TpchTable::getTableName).toList();
    }

    /** The table's columns, as in CREATE TABLE. */
    public static String definition(final String table) {
        return TpchTable.getTable(table).getColumns().stream()
                .map(column -> column.getColumnName() + " " + type(column))
                .collect(Collectors.joining(", "));
    }

    public static String columns(final String table) {
        return TpchTable.getTable(table).getColumns().stream()
                .map(TpchColumn::getColumnName)
                .collect(Collectors.joining(", "));
    }

    public void create() {
        create("region", "r_regionkey", new RegionGenerator(Tpch.DISTRIBUTIONS, Tpch::comments));
        create("nation", "n_nationkey", new NationGenerator(Tpch.DISTRIBUTIONS, Tpch::comments));
        create("supplier", "s_suppkey", new SupplierGenerator(scale, 1, 1, Tpch.DISTRIBUTIONS, Tpch::comments));
        create("customer", "c_custkey", new CustomerGenerator(scale, 1, 1, Tpch.DISTRIBUTIONS, Tpch::comments));
        create("part", "p_partkey", new PartGenerator(scale, 1, 1, Tpch.DISTRIBUTIONS, Tpch::comments));
        create("partsupp", "ps_partkey, ps_suppkey", new PartSupplierGenerator(scale, 1, 1, Tpch::comments));
        create("orders", "o_orderkey", new OrderGenerator(scale, 1, 1, Tpch.DISTRIBUTIONS, Tpch::comments));
        createLines();
    }

    /** Only LINEITEM. */
    public void createLines() {
        create(
                "lineitem",
                "l_orderkey, l_linenumber",
                new LineItemGenerator(scale, 1, 1, Tpch.DISTRIBUTIONS, Tpch::comments));
    }

    private <T extends TpchEntity> void create(final String table, final String key, final Iterable<T> rows) {
        database.execute("CREATE TABLE %s (%s)".formatted(table, definition(table)));
        Tpch.load(database, table, rows, row -> true);
        database.execute("ALTER TABLE %s ADD PRIMARY KEY (%s)".formatted(table, key));
    }

    private static String type(final TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> "BIGINT";
            case INTEGER -> "INTEGER";
            case DATE -> "DATE";
            case DOUBLE -> "DECIMAL(12, 2)";
            case VARCHAR -> "VARCHAR(" + column.getType().getPrecision().orElseThrow() + ")";
        };
    }
}
