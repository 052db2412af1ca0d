package io.incremental.nifi.sandbox.bench;

import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** TPC-H's queries, as the generator's library ships them, and changes to the tables that they read. */
final class TpchQueries {
    static final int COUNT = 22;

    /** Without these, PostgreSQL takes hours for the queries with a correlated subquery. */
    static final List<String> INDEXES = List.of(
            "CREATE INDEX lines_of_part ON lineitem (l_partkey)", "CREATE INDEX orders_of ON orders (o_custkey)");

    /** Each entry is one round of changes: first to the facts, then to the dimensions. */
    static final List<List<String>> CHANGES = List.of(
            List.of(
                    "UPDATE lineitem SET l_quantity = l_quantity + 30, l_discount = 0.06 WHERE l_orderkey % 97 = 1",
                    "UPDATE orders SET o_custkey = o_custkey + 1, o_orderdate = o_orderdate - 400"
                            + " WHERE o_orderkey % 101 = 2",
                    "DELETE FROM lineitem WHERE l_orderkey % 103 = 3 AND l_linenumber > 1",
                    "DELETE FROM orders WHERE o_orderkey % 107 = 4",
                    "INSERT INTO orders SELECT -o_orderkey, o_custkey + 2, o_orderstatus, o_totalprice, o_orderdate,"
                            + " o_orderpriority, o_clerk, o_shippriority, o_comment FROM orders"
                            + " WHERE o_orderkey % 109 = 5"),
            List.of(
                    "UPDATE customer SET c_mktsegment = 'BUILDING', c_nationkey = 7 WHERE c_custkey % 89 = 1",
                    "UPDATE supplier SET s_nationkey = 7 WHERE s_suppkey % 83 = 2",
                    "UPDATE part SET p_size = 15, p_type = 'PROMO PLATED BRASS' WHERE p_partkey % 79 = 3",
                    "UPDATE partsupp SET ps_supplycost = 1 WHERE ps_partkey % 73 = 4",
                    "DELETE FROM customer WHERE c_custkey % 113 = 5"));

    private TpchQueries() {}

    /** The statements of a query. The last is its SELECT, and any others make its views. */
    static List<String> statements(int number) throws IOException {
        try (InputStream in = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
            String text = new String(in.readAllBytes(), StandardCharsets.UTF_8);
            return List.of(text.replaceAll("--.*", "").strip().split(";\\s*"));
        }
    }

    static String withoutLimit(String query) {
        return query.replaceFirst("(?i)\\sLIMIT\\s+\\d+\\s*$", "");
    }

    /** The rows that a table or its query has more often than the other. */
    static String differences(String table, String query) {
        return ("WITH wanted AS MATERIALIZED (%2$s) (SELECT * FROM %1$s EXCEPT ALL SELECT * FROM wanted)"
                        + " UNION ALL (SELECT * FROM wanted EXCEPT ALL SELECT * FROM %1$s)")
                .formatted(table, query);
    }
}
