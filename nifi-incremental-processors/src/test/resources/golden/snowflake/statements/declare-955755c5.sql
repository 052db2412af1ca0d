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
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"89442b8f26df3173a9f53ab43d0d3423","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":null,"definition":"SECURE 89442b8f26df3173a9f53ab43d0d3423","logic":{"after":{"DB.WORK.RV":[{"view":"\\"DB\\".\\"WORK\\".\\"RV\\"","digest":"64de8d5725cf3fae84e85b43c1aa30a5"}]}},"inputs":{"tables":[],"selecting":[],"hidden":[],"whole":null}}'
AS
(
SELECT val, id FROM src
)
;
RETURN '';
END;
