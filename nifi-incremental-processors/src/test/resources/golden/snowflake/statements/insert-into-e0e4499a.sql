INSERT INTO "DB"."WORK"."LOAD_SEQUENCE" (
    LOAD_SEQUENCE, SOURCE_SUFFIX, LOAD_TS, JOB_NAME, RUN_ID, STATUS, END_TS, ACTIVE_TS, TIMEOUT_SECONDS, LOAD_KEY,
    ERROR_PROCESSOR, ERROR_STAGE, ERROR_CODE, ERROR_MESSAGE, FORMAT_VERSION
)
SELECT
    MAX(LOAD_SEQUENCE), '', MIN(LOAD_TS), MAX(JOB_NAME), RUN_ID, 'FAILED', MAX(END_TS), MAX(ACTIVE_TS),
    MAX(TIMEOUT_SECONDS), '', 'PersistentStage tgt', 'Check', 'MISSING_OBJECT', 'Source names "DB"."WORK"."NEITHER", which does not exist or is not visible to this connection. Correct the name, grant access, or put the processor that makes it upstream.', 1
FROM "DB"."WORK"."LOAD_SEQUENCE"
WHERE RUN_ID = '00000000-0000-0000-0000-000000000001' AND STATUS = 'FAILED'
GROUP BY RUN_ID
HAVING COUNT(CASE
    WHEN ERROR_MESSAGE = 'Source names "DB"."WORK"."NEITHER", which does not exist or is not visible to this connection. Correct the name, grant access, or put the processor that makes it upstream.' AND COALESCE(ERROR_PROCESSOR, '') = COALESCE('PersistentStage tgt', '') THEN 1
END) = 0;
