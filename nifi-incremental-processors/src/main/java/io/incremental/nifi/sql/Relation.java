package io.incremental.nifi.sql;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The exact name of a table or view. It prints as SQL, in the spelling that logs and replay keys know it by. Two
 * relations are equal if they are one object, however they are spelled.
 *
 * @param identity what the catalog resolves the name to; the same for every spelling, and fit to be stored
 * @param derivedQualifier how the schema of the {@link #derived} names is spelled
 */
public record Relation(List<String> parts, List<String> identity, List<String> derivedQualifier) {

    /** PostgreSQL's limit, kept everywhere so that a bookkeeping table has one name on every warehouse. */
    public static final int PORTABLE_NAME_BYTES = 63;

    private static final int DIGEST_LENGTH = 8;

    public Relation {
        parts = List.copyOf(parts);
        identity = List.copyOf(identity);
        derivedQualifier = List.copyOf(derivedQualifier);
    }

    /** A name that the catalog gave, or that needs no resolving. */
    public Relation(final List<String> parts) {
        this(parts, parts);
    }

    public Relation(final List<String> parts, final List<String> identity) {
        this(parts, identity, parts.subList(0, Math.max(0, parts.size() - 1)));
    }

    public String name() {
        return parts.getLast();
    }

    public List<String> qualifier() {
        return parts.subList(0, parts.size() - 1);
    }

    /** The name of an object that serves this one, such as ORDERS__LOADS, in the same schema. */
    public Relation derived(final Syntax syntax, final String role) {
        final String ending = "__" + syntax.fold(role);
        String stem = name();
        if (bytes(stem + ending) > PORTABLE_NAME_BYTES) {
            final String digest = "_" + syntax.fold(Digest.of(stem).substring(0, DIGEST_LENGTH));
            while (bytes(stem + digest + ending) > PORTABLE_NAME_BYTES) {
                stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
            }
            stem += digest;
        }
        return sibling(syntax, stem + ending);
    }

    /** The object of that exact name, in the schema of the {@link #derived} ones. */
    public Relation sibling(final Syntax syntax, final String other) {
        return new Relation(
                Stream.concat(derivedQualifier.stream(), Stream.of(other)).toList(),
                Stream.concat(identity.stream().limit(identity.size() - 1L), Stream.of(syntax.canonical(other)))
                        .toList());
    }

    /** Whether the two are one object. */
    public boolean matches(final Syntax syntax, final Relation other) {
        return identity.size() == other.identity.size()
                && IntStream.range(0, identity.size())
                        .allMatch(part -> syntax.sameName(identity.get(part), other.identity.get(part)));
    }

    /** Whether SQL seems to refer to this object, with as much of its qualifier as it gives. */
    public boolean isNamedIn(final String sql) {
        final String spellings = Stream.of(parts, identity)
                .flatMap(name -> IntStream.range(0, name.size()).mapToObj(first -> name.subList(first, name.size())))
                .map(name -> Pattern.quote(String.join(".", name)))
                .collect(Collectors.joining("|"));
        return Pattern.compile("(?iU)(?<![\\w.$])(?:" + spellings + ")(?![\\w.$])")
                .matcher(sql.replace("\"", ""))
                .find();
    }

    public static int bytes(final String name) {
        return name.getBytes(StandardCharsets.UTF_8).length;
    }

    @Override
    public boolean equals(final @Nullable Object other) {
        return other instanceof Relation relation && identity.equals(relation.identity);
    }

    @Override
    public int hashCode() {
        return identity.hashCode();
    }

    @Override
    public String toString() {
        return parts.stream().map(Syntax::quote).collect(Collectors.joining("."));
    }
}
