CREATE OR REPLACE VIEW "DB"."WORK"."BY_SUFFIX" COPY GRANTS
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"6993e7f5b49d3cb5a7c8f9512c9ef1e8","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":null,"definition":null,"logic":{"after":{"DB.WORK.BY_SUFFIX":[{"view":"\\"DB\\".\\"WORK\\".\\"BY_SUFFIX\\"","digest":"888f05b72e8b3bf7925c3448cc74e7da"}]}},"inputs":{"tables":[],"selecting":[{"parts":["DB","WORK","BY_SUFFIX"]}],"hidden":["ALL"],"whole":null}}'
AS
SELECT * FROM (
SELECT * FROM stg_a WHERE val IN ('DEPLOY')
) AS deployed
WHERE FALSE;
