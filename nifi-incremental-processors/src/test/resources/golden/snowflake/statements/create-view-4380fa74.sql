CREATE OR REPLACE VIEW "DB"."WORK"."RV" COPY GRANTS
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"3d72d048c2053a3b89d3f3485528b10c","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":null,"definition":null,"logic":{"after":{"DB.WORK.RV":[],"DB.WORK.STG_A":[],"DB.WORK.STG_B":[]}},"inputs":{"tables":[],"selecting":[{"parts":["DB","WORK","RV"]}],"hidden":["G_A"],"whole":null}}'
AS
SELECT "ID", "VAL", "TS", CAST('G_A' AS VARCHAR) AS "SOURCE_SUFFIX"
FROM "DB"."WORK"."STG_A"
WHERE FALSE
UNION ALL
SELECT "ID", "VAL", "TS", CAST('G_B' AS VARCHAR) AS "SOURCE_SUFFIX"
FROM "DB"."WORK"."STG_B";
