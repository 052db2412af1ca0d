CREATE OR REPLACE VIEW "DB"."WORK"."SHAPED" COPY GRANTS
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"800276c2e12b30d3bf7032d53daca50f","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":null,"definition":null,"logic":{"after":{"DB.WORK.SHAPED":[{"view":"\\"DB\\".\\"WORK\\".\\"SHAPED\\"","digest":"9ea6b88bbaeb36f3bc6a14ae7af9a971"}]}},"inputs":{"tables":[],"selecting":[],"hidden":[],"whole":null}}'
AS
(
SELECT id, UPPER(val) AS val, ts, 'A' AS source_suffix FROM src
);
