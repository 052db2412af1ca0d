CREATE OR REPLACE VIEW "DB"."WORK"."SHAPED" COPY GRANTS
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"c885b7661816336b8c2fbd89bf199faa","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":null,"definition":null,"logic":{"after":{"DB.WORK.SHAPED":[{"view":"\\"DB\\".\\"WORK\\".\\"SHAPED\\"","digest":"d0101bac14f532a89d69e4d57254ef69"}]}},"inputs":{"tables":[],"selecting":[],"hidden":[],"whole":null}}'
AS
(
SELECT id, UPPER(val) AS val, ts FROM src
);
