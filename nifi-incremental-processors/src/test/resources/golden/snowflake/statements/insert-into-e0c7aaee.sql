INSERT INTO "DB"."WORK"."TGT__RANGES" (FEED, SOURCE_SUFFIX, SLOT, NEXT_SLOT, RECENT_SLOT, SWEEP_SLOT, DETAIL)
VALUES
    ('00000000000000000000000000000000', '', -1, 0, 0, 0, '{"revision":"00000000-0000-0000-0000-000000000001/2","watermark":{"name":"TS","type":"NUMBER(38,0)","kind":"NUMBER"},"heldWatermark":"TS","adopted":false,"frontier":"2","nextSlot":8589934592,"resume":null,"holds":[],"pastRows":0,"identity":["ID"],"storedAt":1893456000,"upstream":{}}'),
    ('00000000000000000000000000000000', '', 0, 8589934592, NULL, NULL, '{"slot":0,"nextSlot":8589934592,"low":null,"high":"2","checksum":{"rows":0,"watermarks":0,"contents":0},"recordedAt":1893456000,"adopted":false}');
