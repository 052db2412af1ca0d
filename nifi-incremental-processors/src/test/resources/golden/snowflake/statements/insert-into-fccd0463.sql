INSERT INTO "DB"."WORK"."TGT__RANGES" (FEED, SOURCE_SUFFIX, SLOT, NEXT_SLOT, RECENT_SLOT, SWEEP_SLOT, DETAIL)
VALUES
    ('449b02e36a053b61a7cc7570ef4ae486', '', -1, 0, 0, 0, '{"revision":"00000000-0000-0000-0000-000000000001/2","watermark":{"name":"TS","type":"TIMESTAMP_NTZ(9)","kind":"TIMESTAMP"},"heldWatermark":"TS","adopted":false,"frontier":"2024-01-11 10:00:00.000000000","nextSlot":4294967296,"resume":null,"holds":[],"pastRows":1,"identity":["ID"],"storedAt":1893456000,"upstream":{}}'),
    ('449b02e36a053b61a7cc7570ef4ae486', '', 0, 4294967296, NULL, NULL, '{"slot":0,"nextSlot":4294967296,"low":null,"high":"2024-01-11 10:00:00.000000000","checksum":{"rows":1,"watermarks":14448952920351461254,"contents":7810082262557292246},"recordedAt":0,"adopted":false}');
