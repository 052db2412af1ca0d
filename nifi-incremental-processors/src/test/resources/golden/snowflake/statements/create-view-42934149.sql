CREATE OR REPLACE VIEW "DB"."WORK"."My View" COPY GRANTS
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"bfddbac4abc73f42aab92fa70663af3f","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":null,"definition":null}'
AS
SELECT * FROM (
SELECT * FROM stg_a WHERE val = 'x'
) AS deployed
WHERE FALSE;
