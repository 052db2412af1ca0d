INSERT INTO "DB"."WORK"."PLAIN__LOADS" ("RUN_ID", "SOURCE_SUFFIX", "LOAD_KEY", "FORMAT_VERSION")
SELECT '', 'd41d8cd98f003204a9800998ecf8427e/5b39c8b553c831e78ddc6da64b5bd2ee', '{"key":["ID"],"keyOrigin":null,"versions":[],"watermark":[],"tracked":[],"logic":{"after":{}},"source":{"byName":{}},"table":{"byName":{"ID":"","A":"","LOAD_SEQUENCE":""}},"keptUpTo":{}}', 1;
