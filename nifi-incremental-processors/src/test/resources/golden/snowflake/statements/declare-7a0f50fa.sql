DECLARE
incr_ddl VARCHAR;
incr_found VARCHAR;
BEGIN
incr_ddl := (SELECT GET_DDL('VIEW', '"DB"."WORK"."RV"'));
incr_found := CASE
    WHEN incr_ddl ILIKE 'create or replace secure %' THEN 'SECURE'
    WHEN incr_ddl ILIKE '% POLICY %' OR incr_ddl ILIKE '%WITH TAG%' OR incr_ddl ILIKE '%WITH DATA METRIC%' THEN 'GOVERNED'
    ELSE 'PLAIN'
END;
IF (incr_found <> 'SECURE') THEN
RETURN incr_found;
END IF;
CREATE OR ALTER SECURE VIEW "DB"."WORK"."RV"
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"bc63d6b7f1cf3f72bf092d26f77c41e2","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":null,"definition":"SECURE bc63d6b7f1cf3f72bf092d26f77c41e2","logic":{"after":{"DB.WORK.RV":[{"view":"\\"DB\\".\\"WORK\\".\\"RV\\"","digest":"ed43e8bef8cb3abf9f41c2fde0ec1b69"}]}},"inputs":{"tables":[],"selecting":[],"hidden":[],"whole":null}}'
AS
(
SELECT id, val, ts FROM src
)
;
RETURN '';
END;
