package io.incremental.nifi.sql;

/** The kinds of value that every warehouse can hold. */
public enum Family {
    BOOLEAN,
    SMALLINT,
    INTEGER,
    BIGINT,
    DECIMAL,
    REAL,
    DOUBLE,
    TEXT,
    BINARY,
    DATE,
    TIME,
    TIMESTAMP,
    TIMESTAMP_TZ,
    JSON,
    UUID;

    public boolean isExactNumber() {
        return this == SMALLINT || this == INTEGER || this == BIGINT || this == DECIMAL;
    }

    public boolean isNumber() {
        return isExactNumber() || this == REAL || this == DOUBLE;
    }

    public boolean hasDate() {
        return this == DATE || this == TIMESTAMP || this == TIMESTAMP_TZ;
    }

    public boolean hasTime() {
        return this == TIME || this == TIMESTAMP || this == TIMESTAMP_TZ;
    }

    public boolean isTemporal() {
        return hasDate() || hasTime();
    }

    public Kind kind() {
        return switch (this) {
            case SMALLINT, INTEGER, BIGINT, DECIMAL -> Kind.NUMBER;
            case REAL, DOUBLE -> Kind.FLOAT;
            case TEXT -> Kind.TEXT;
            case DATE -> Kind.DATE;
            case TIMESTAMP -> Kind.TIMESTAMP;
            case TIMESTAMP_TZ -> Kind.TIMESTAMP_TZ;
            case BOOLEAN, BINARY, TIME, JSON, UUID -> Kind.ORDERED;
        };
    }
}
