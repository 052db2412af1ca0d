CREATE OR REPLACE VIEW "DB"."WORK"."RV" COPY GRANTS
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"4e84b8633b0f3c3c886e922ef2bcc0ab","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":null,"definition":null,"logic":{"after":{"DB.WORK.RV":[{"view":"\\"DB\\".\\"WORK\\".\\"RV\\"","digest":"3f91ef76e8b33e4fb1c1f5180176c54d"}]}},"inputs":{"tables":[],"selecting":[],"hidden":[],"whole":null}}'
AS
(
SELECT * FROM src
);
