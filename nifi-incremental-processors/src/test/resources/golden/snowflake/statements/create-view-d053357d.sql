CREATE OR REPLACE VIEW "DB"."WORK"."RV" COPY GRANTS
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"3256bafda28e3eaea05e05b3dc25e462","runId":"00000000-0000-0000-0000-000000000001","ticket":{"number":1,"table":"\\"DB\\".\\"WORK\\".\\"LOAD_SEQUENCE\\""},"window":null,"definition":null,"logic":{"after":{"DB.WORK.RV":[],"DB.WORK.SRC":[]}},"inputs":{"tables":[],"selecting":[],"hidden":[],"whole":null}}'
AS
SELECT "ID", "VAL", "TS"
FROM "DB"."WORK"."SRC";
