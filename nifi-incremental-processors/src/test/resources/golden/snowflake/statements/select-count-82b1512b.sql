/* nifi-incremental page */ SELECT COUNT(*) FROM (
SELECT 1 AS FOUND FROM "DB"."WORK"."TGT__STREAM" WHERE TRUE
) AS counted;
