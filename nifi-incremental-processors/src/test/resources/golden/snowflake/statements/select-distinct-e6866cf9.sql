/* nifi-incremental page */ SELECT DISTINCT "SOURCE_SUFFIX" FROM "DB"."WORK"."TGT";
