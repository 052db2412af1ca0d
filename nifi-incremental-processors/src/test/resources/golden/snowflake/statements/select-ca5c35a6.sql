SELECT
    missing.deletes,
    CASE WHEN missing.deletes > 0 THEN (SELECT COUNT(*) FROM "DB"."WORK"."TGT" WHERE TRUE) END,
    (SELECT COUNT(*) FROM "DB"."WORK"."SRC"),
    missing.total - missing.deletes,
    (SELECT COUNT(*) FROM "DB"."WORK"."TGT__DELETES" WHERE INCR_ABSENCE IN (1, 2))
FROM (SELECT COUNT(*) AS total, COUNT(CASE WHEN INCR_ACTION = 'DELETE' THEN 1 END) AS deletes FROM "DB"."WORK"."TGT__CHANGES") AS missing;
