CREATE OR REPLACE SECURE VIEW "DB"."WORK"."RV" COPY GRANTS COPY TAGS
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"89442b8f26df3173a9f53ab43d0d3423","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":null,"definition":"SECURE 89442b8f26df3173a9f53ab43d0d3423","logic":{"after":{"DB.WORK.RV":[{"view":"\\"DB\\".\\"WORK\\".\\"RV\\"","digest":"64de8d5725cf3fae84e85b43c1aa30a5"}]}},"inputs":{"tables":[],"selecting":[],"hidden":[],"whole":null}}'
AS
(
SELECT val, id FROM src
);
