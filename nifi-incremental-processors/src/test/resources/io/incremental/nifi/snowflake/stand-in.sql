SET threads = 1;
ATTACH ':memory:' AS DB;
CREATE SCHEMA DB.WORK;
CREATE SCHEMA DB.STAND_IN;
USE DB.WORK;

CREATE TABLE STAND_IN.COLUMNS (
    TABLE_CATALOG VARCHAR, TABLE_SCHEMA VARCHAR, TABLE_NAME VARCHAR, COLUMN_NAME VARCHAR, ORDINAL_POSITION INTEGER,
    DATA_TYPE VARCHAR, CHARACTER_MAXIMUM_LENGTH INTEGER, NUMERIC_PRECISION INTEGER, NUMERIC_SCALE INTEGER,
    DATETIME_PRECISION INTEGER, COLLATION_NAME VARCHAR, IS_NULLABLE VARCHAR, OWNER_TYPE VARCHAR, OWNER_COMMENT VARCHAR
);
CREATE TABLE STAND_IN.VIEWS (
    TABLE_CATALOG VARCHAR, TABLE_SCHEMA VARCHAR, TABLE_NAME VARCHAR, VIEW_DEFINITION VARCHAR,
    PRIMARY KEY (TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME)
);
CREATE VIEW STAND_IN.TABLES AS
SELECT TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, OWNER_TYPE AS TABLE_TYPE, OWNER_COMMENT AS COMMENT
FROM DB.STAND_IN.COLUMNS WHERE ORDINAL_POSITION = 1;

-- DuckDB's own time functions round to microseconds.
CREATE MACRO main.present() AS CAST(now() AS TIMESTAMPTZ_NS);
CREATE MACRO main.shifted(x, amount, unit) AS make_timestamp_ns(epoch_ns(x) + CAST(amount AS BIGINT) * unit);
CREATE MACRO main.add_time(x, amount, unit) AS cast_to_type(CASE
    WHEN typeof(x) = 'DATE' THEN error('The stand-in adds time only to timestamps.')
    ELSE shifted(x, amount, unit) || '+00'
END, x);
CREATE MACRO main.wall_clock(zone, x) AS
    shifted(timezone(zone, make_timestamptz(epoch_ns(x) // 1000)), epoch_ns(x) % 1000, 1);

CREATE MACRO main.date_text(x) AS strftime(x, '%Y-%m-%d');
CREATE MACRO main.wall_clock_text(x) AS strftime(CAST(x AS TIMESTAMP_NS), '%Y-%m-%d %H:%M:%S.%n');
CREATE MACRO main.time_text(x) AS substr(wall_clock_text('2000-01-01 ' || x), 12);
CREATE MACRO main.instant_text(x) AS wall_clock_text(shifted(x, 0, 0)) || '+00:00';

-- Without a format, Snowflake's text loses digits.
CREATE MACRO main.default_text(x) AS CASE
    WHEN typeof(x) = 'DOUBLE' THEN printf('%.10g', TRY_CAST(CAST(x AS VARCHAR) AS DOUBLE))
    WHEN typeof(x) LIKE 'DECIMAL%' THEN regexp_replace(CAST(x AS VARCHAR), '^(-?)\.', '\10.')
    WHEN typeof(x) LIKE 'STRUCT%' OR typeof(x) = 'FLOAT[]'
        THEN CAST(CAST('Its type cannot be cast to text: ' || CAST(x AS VARCHAR) AS INTEGER) AS VARCHAR)
    WHEN typeof(x) = 'TIME_NS' THEN left(CAST(x AS VARCHAR), 8)
    WHEN typeof(x) LIKE 'TIMESTAMP%' THEN regexp_replace(CAST(x AS VARCHAR), '(\.\d{3})\d+', '\1')
    ELSE CAST(x AS VARCHAR)
END;

CREATE MACRO main.scientific_text(x) AS printf('%.16E', x);

CREATE MACRO main.to_geography(x) AS {'wkt': x};
CREATE MACRO main.st_asewkt(x) AS 'SRID=4326;' || x.wkt;
CREATE MACRO main.st_asewkb(x) AS encode(x.wkt);

CREATE MACRO main.from_hex_digits(x) AS CAST(CAST('0x' || x AS BIGINT) AS DECIMAL(38, 0));

-- Every AUTOINCREMENT column draws from it.
CREATE SEQUENCE DB.STAND_IN.identities;

CREATE VIEW DB.STAND_IN.SCHEMATA AS SELECT upper(schema_name) AS SCHEMA_NAME FROM duckdb_schemas();
