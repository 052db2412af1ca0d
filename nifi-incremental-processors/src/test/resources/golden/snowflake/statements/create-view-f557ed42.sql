CREATE OR REPLACE VIEW "DB"."WORK"."RV" COPY GRANTS
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"d058661d33263d598d3a12eb923c9cae","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":null,"definition":null,"logic":{"after":{"DB.WORK.RV":[],"DB.WORK.STG_A":[],"DB.WORK.STG_B":[]}},"inputs":{"tables":[],"selecting":[{"parts":["DB","WORK","RV"]}],"hidden":["A","B"],"whole":null}}'
AS
SELECT "ID", "VAL", "TS", CAST('A' AS VARCHAR) AS "SOURCE_SUFFIX"
FROM "DB"."WORK"."STG_A"
WHERE FALSE
UNION ALL
SELECT "ID", "VAL", "TS", CAST('B' AS VARCHAR) AS "SOURCE_SUFFIX"
FROM "DB"."WORK"."STG_B"
WHERE FALSE;
