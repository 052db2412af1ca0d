CREATE OR REPLACE VIEW "DB"."WORK"."RV" COPY GRANTS
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"7484ae46dc533f678e5aef8bbd1ebae6","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":null,"definition":null,"logic":{"after":{"DB.WORK.RV":[],"DB.WORK.STG_A":[]}},"inputs":{"tables":[],"selecting":[],"hidden":[],"whole":null}}'
AS
SELECT "ID", "VAL", "TS"
FROM "DB"."WORK"."STG_A";
