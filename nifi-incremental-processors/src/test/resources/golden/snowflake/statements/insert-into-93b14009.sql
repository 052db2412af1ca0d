INSERT INTO "DB"."WORK"."TGT__RANGES" (FEED, SOURCE_SUFFIX, SLOT, NEXT_SLOT, RECENT_SLOT, SWEEP_SLOT, DETAIL)
VALUES
    ('13b52af3561c3a12a7b94bdc6dcec7b8', 'B', -1, 0, 0, 0, '{"revision":"00000000-0000-0000-0000-000000000001/1","watermark":{"name":"TS","type":"DATE","kind":"DATE"},"heldWatermark":"TS","adopted":false,"frontier":"2024-01-05","nextSlot":4294967296,"resume":null,"holds":[],"pastRows":0,"identity":["ID"],"storedAt":1893456000,"upstream":{}}'),
    ('13b52af3561c3a12a7b94bdc6dcec7b8', 'B', 0, 4294967296, NULL, NULL, '{"slot":0,"nextSlot":4294967296,"low":null,"high":"2024-01-05","checksum":{"rows":0,"watermarks":0,"contents":0},"recordedAt":0,"adopted":false}');
