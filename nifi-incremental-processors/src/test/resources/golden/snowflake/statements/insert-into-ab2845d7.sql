INSERT INTO "DB"."WORK"."TGT__RANGES" (FEED, SOURCE_SUFFIX, SLOT, NEXT_SLOT, RECENT_SLOT, SWEEP_SLOT, DETAIL)
VALUES
    ('449b02e36a053b61a7cc7570ef4ae486', '', -1, 0, 0, 0, '{"revision":"00000000-0000-0000-0000-000000000002/2","watermark":{"name":"TS","type":"TIMESTAMP_NTZ(9)","kind":"TIMESTAMP"},"heldWatermark":"TS","adopted":false,"frontier":"2024-01-13 10:00:00.000000000","nextSlot":8589934592,"resume":null,"holds":[],"pastRows":6,"identity":["ID","VAL","TS"],"storedAt":1893456000,"upstream":{}}'),
    ('449b02e36a053b61a7cc7570ef4ae486', '', 0, 8589934592, NULL, NULL, '{"slot":0,"nextSlot":8589934592,"low":null,"high":"2024-01-13 10:00:00.000000000","checksum":{"rows":6,"watermarks":83103336010838624739,"contents":34018070182716329821},"recordedAt":0,"adopted":false}');
