package io.incremental.nifi.mysql;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A place in one server's binlog. Another server's binlog has other places under the same names. */
record BinlogPosition(String server, String file, long offset) implements Comparable<BinlogPosition> {
    private static final Pattern TEXT = Pattern.compile("(.+\\.\\d+):(\\d+) on (.+)");

    static Optional<BinlogPosition> parse(final String text) {
        return Optional.of(TEXT.matcher(text))
                .filter(Matcher::matches)
                .map(parts -> new BinlogPosition(parts.group(3), parts.group(1), Long.parseLong(parts.group(2))));
    }

    @Override
    public int compareTo(final BinlogPosition other) {
        final int byFile = Long.compare(number(), other.number());
        return byFile == 0 ? Long.compare(offset, other.offset) : byFile;
    }

    @Override
    public String toString() {
        return "%s:%d on %s".formatted(file, offset, server);
    }

    private long number() {
        return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
    }
}
