CREATE OR REPLACE VIEW "DB"."WORK"."OUTER" COPY GRANTS
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"6d29731d42ef34d49e473e877bb29fff","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":null,"definition":null,"logic":{"after":{"DB.WORK.OUTER":[],"DB.WORK.RV":[],"DB.WORK.STG_A":[],"DB.WORK.STG_B":[]}},"inputs":{"tables":[],"selecting":[{"parts":["DB","WORK","RV"]},{"parts":["DB","WORK","OUTER"]}],"hidden":[],"whole":null}}'
AS
SELECT "ID", "VAL", "TS", CAST(CASE WHEN UPPER("SOURCE_SUFFIX") <> 'V' THEN 'V' || '/' || UPPER("SOURCE_SUFFIX") ELSE 'V' END AS VARCHAR) AS "SOURCE_SUFFIX"
FROM "DB"."WORK"."RV"
UNION ALL
SELECT "ID", "VAL", "TS", CAST('A' AS VARCHAR) AS "SOURCE_SUFFIX"
FROM "DB"."WORK"."STG_A";
