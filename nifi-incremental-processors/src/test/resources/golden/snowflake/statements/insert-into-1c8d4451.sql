INSERT INTO "DB"."RAW"."REPLICATED_TABLES" ("TABLE_NAME", "SOURCE_DATABASE", "SOURCE_SCHEMA", "SOURCE_TABLE", "STATUS", "FORMAT_VERSION")
SELECT 'LOOSE', 'jdbc:duckdb://source/db', 'main', 'loose', 'PRESENT', 1
UNION ALL
SELECT 'SRC', 'jdbc:duckdb://source/db', 'main', 'src', 'PRESENT', 1;
