INSERT INTO "DB"."WORK"."TGT__RANGES" (FEED, SOURCE_SUFFIX, SLOT, NEXT_SLOT, RECENT_SLOT, SWEEP_SLOT, DETAIL)
VALUES
    ('cb7e24d4765b373aa7a37807f78b8279', 'A', -1, 0, 0, 0, '{"revision":"00000000-0000-0000-0000-000000000001/2","watermark":{"name":"TS","type":"NUMBER(38,0)","kind":"NUMBER"},"heldWatermark":"TS","adopted":false,"frontier":"2","nextSlot":4294967296,"resume":null,"holds":[],"pastRows":1,"identity":["ID","VAL","TS","SOURCE_SUFFIX"],"storedAt":1893456000,"upstream":{}}'),
    ('cb7e24d4765b373aa7a37807f78b8279', 'A', 0, 4294967296, NULL, NULL, '{"slot":0,"nextSlot":4294967296,"low":null,"high":"2","checksum":{"rows":1,"watermarks":4717996019076358352,"contents":11531099603806561776},"recordedAt":0,"adopted":false}');
