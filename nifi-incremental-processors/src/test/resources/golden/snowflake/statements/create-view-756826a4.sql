CREATE OR REPLACE VIEW "DB"."WORK"."INC" COPY GRANTS
COMMENT = '{"madeBy":"nifi-incremental","formatVersion":1,"digest":"bd65d85a8dc4319b82082043ac18fa47","runId":"00000000-0000-0000-0000-000000000001","ticket":null,"window":{"view":{"parts":["DB","WORK","INC"]},"table":{"parts":["DB","WORK","TGT"]},"watermark":"TS","zone":"UTC","branched":true,"starts":{},"columns":[],"strategy":{"sourceWatermark":null,"range":null,"joinKey":[],"batches":false},"reload":null,"slicing":{"rows":0,"cursor":null,"done":{"read":0,"inserted":0,"updated":0,"deleted":0,"skipped":0}},"past":null},"definition":null,"logic":{"after":{"DB.WORK.INC":[],"DB.WORK.SRC":[]}},"inputs":{"tables":[],"selecting":[],"hidden":[],"whole":{"parts":["DB","WORK","SRC"]}}}'
AS
SELECT "TS", "SOURCE_SUFFIX"
FROM "DB"."WORK"."SRC"
WHERE ("SOURCE_SUFFIX" = 'A' AND ("TS" >= 1 OR "TS" IS NULL))
    OR ("SOURCE_SUFFIX" = 'B' AND ("TS" >= 2 OR "TS" IS NULL))
    OR "SOURCE_SUFFIX" IS NULL
    OR "SOURCE_SUFFIX" NOT IN ('A', 'B')
    OR ("SOURCE_SUFFIX" = 'A' AND ("TS" < 1))
    OR ("SOURCE_SUFFIX" = 'B' AND ("TS" < 2));
