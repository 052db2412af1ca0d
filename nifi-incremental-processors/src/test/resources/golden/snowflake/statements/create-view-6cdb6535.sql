CREATE OR REPLACE VIEW "DB"."WORK"."My View" COPY GRANTS
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"764328fac24a35a881b0fded0f694888","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":null,"definition":null,"logic":{"after":{"DB.WORK.My View":[{"view":"\\"DB\\".\\"WORK\\".\\"My View\\"","digest":"a0f21aa47ab73d73acd9fdba1845f662"}]}},"inputs":{"tables":[],"selecting":[],"hidden":[],"whole":null}}'
AS
(
SELECT * FROM stg_a WHERE val = 'it''s a \\ b'
);
