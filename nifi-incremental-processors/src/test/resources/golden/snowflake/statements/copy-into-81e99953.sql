COPY INTO "DB"."RAW"."SRC__SOURCE_ROWS" ("ID", "VAL", "AMOUNT", "RATIO", "OK", "BYTES", "DAY", "CLOCK", "TS", "ZONED")
FROM (
    SELECT
        $1,
        $2,
        $3,
        $4,
        $5,
        TO_BINARY(SUBSTR($6, 3), 'HEX'),
        $7,
        $8,
        $9,
        $10
    FROM '@"DB"."RAW"."SRC__SOURCE_ROWS__FILES"'
)
FILE_FORMAT = (
    TYPE = CSV
    COMPRESSION = GZIP
    FIELD_OPTIONALLY_ENCLOSED_BY = '"'
    ESCAPE_UNENCLOSED_FIELD = NONE
    EMPTY_FIELD_AS_NULL = TRUE
    NULL_IF = ()
)
ON_ERROR = ABORT_STATEMENT;
