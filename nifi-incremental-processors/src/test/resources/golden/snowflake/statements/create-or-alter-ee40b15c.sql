CREATE OR ALTER DYNAMIC TABLE "DB"."WORK"."TGT"
SCHEDULER = DISABLE
WAREHOUSE = "COMPUTE_WH"
REFRESH_MODE = AUTO
INITIALIZE = ON_CREATE
CLUSTER BY ("ID")
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"unfinished","runId":"","ticket":null,"window":null,"definition":null,"logic":null,"inputs":null}'
AS
SELECT "VAL", "ID", "TS"
FROM "DB"."WORK"."SRC";
