INSERT INTO "DB"."WORK"."TGT__RANGES" (FEED, SOURCE_SUFFIX, SLOT, NEXT_SLOT, RECENT_SLOT, SWEEP_SLOT, DETAIL)
VALUES
    ('00000000000000000000000000000000', '', -1, 0, 0, 0, '{"revision":"00000000-0000-0000-0000-000000000001/1","watermark":{"name":"TS","type":"TIMESTAMP_TZ(9)","kind":"TIMESTAMP_TZ"},"heldWatermark":"TS","adopted":false,"frontier":"2024-01-10 10:00:00.000001+00","nextSlot":4294967296,"resume":null,"holds":[],"pastRows":0,"identity":["ID"],"storedAt":1893456000,"upstream":{}}'),
    ('00000000000000000000000000000000', '', 0, 4294967296, NULL, NULL, '{"slot":0,"nextSlot":4294967296,"low":null,"high":"2024-01-10 10:00:00.000001+00","checksum":{"rows":0,"watermarks":0,"contents":0},"recordedAt":0,"adopted":false}');
