INSERT INTO "DB"."WORK"."TGT__RANGES" (FEED, SOURCE_SUFFIX, SLOT, NEXT_SLOT, RECENT_SLOT, SWEEP_SLOT, DETAIL)
VALUES
    ('449b02e36a053b61a7cc7570ef4ae486', '', -1, 0, 0, 0, '{"revision":"00000000-0000-0000-0000-000000000001/2","watermark":{"name":"TS","type":"TIMESTAMP_NTZ(9)","kind":"TIMESTAMP"},"heldWatermark":"CHANGED_AT","adopted":false,"frontier":"2024-01-13 10:00:00.000000000","nextSlot":8589934592,"resume":null,"holds":[],"pastRows":3,"identity":["ID","VAL","CHANGED_AT"],"storedAt":1893456000,"upstream":{}}');
