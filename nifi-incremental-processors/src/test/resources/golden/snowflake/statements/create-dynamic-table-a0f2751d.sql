CREATE DYNAMIC TABLE IF NOT EXISTS "DB"."WORK"."DYN"
SCHEDULER = DISABLE
WAREHOUSE = "LOADING"
REFRESH_MODE = AUTO
INITIALIZE = ON_CREATE
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"6a082a2591e933228723fc78d1c4219f","runId":"","ticket":null,"window":null,"definition":null,"logic":null,"inputs":null}'
AS
SELECT keyed.*, LEFT(SHA2(CONCAT_WS(',', COALESCE(CAST("ID" AS VARCHAR), 'N')), 256), 32) AS "SK"
FROM (
SELECT "ID", "VAL", "TS"
FROM (
SELECT
    "ID", "VAL", "TS",
    INCR_DELETED
FROM (
    SELECT
        flagged.*,
        ROW_NUMBER() OVER (PARTITION BY "ID" ORDER BY "TS" DESC NULLS LAST, INCR_DELETED DESC NULLS LAST, "VAL" DESC NULLS LAST) AS INCR_RANK
    FROM (
        SELECT given.*, 0 AS INCR_DELETED
        FROM (
SELECT "ID", "VAL", "TS"
FROM "DB"."WORK"."SRC"
        ) AS given
    ) AS flagged
) AS ranked
WHERE INCR_RANK = 1
) AS versioned
WHERE INCR_DELETED = 0
) AS keyed;
