package io.incremental.nifi.plan;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says in a message what a scratch table holds, because its name means nothing to the user. */
public final class ScratchNames {
    private final Map<Relation, String> meanings = new LinkedHashMap<>();

    /** The meaning is the name of a user's object, or words that start with "the". The first one given stays. */
    public void explain(final Relation scratch, final String meaning) {
        meanings.putIfAbsent(scratch, meaning);
    }

    /** Gives a scratch table a more exact meaning. */
    public void replace(final Relation scratch, final String meaning) {
        meanings.put(scratch, meaning);
    }

    void clear() {
        meanings.clear();
    }

    /** The text without the names of scratch tables, in our spelling or in that of the warehouse's own messages. */
    public String hideIn(final String text) {
        String plain = text;
        for (final Map.Entry<Relation, String> entry : meanings.entrySet()) {
            final String meaning = entry.getValue();
            final String opening = meaning.replaceFirst("^the ", "The ");
            plain = spellings(entry.getKey())
                    .matcher(plain)
                    .replaceAll(found -> Matcher.quoteReplacement(found.start() == 0 ? opening : meaning));
        }
        return plain;
    }

    public Failure hideIn(final Failure failure) {
        return new Failure(failure.code(), hideIn(failure.problem()), hideIn(failure.remedy()), failure.getCause());
    }

    /** With or without quotes and qualifiers. A session's temporary schema may have a number after its name. */
    private static Pattern spellings(final Relation scratch) {
        final String qualifiers = Stream.concat(scratch.parts().stream(), scratch.identity().stream())
                .map(part -> spellings(part) + "(?:_\\d+)?\\.")
                .collect(Collectors.joining("|"));
        return Pattern.compile(
                "(?iU)(?<![\\w$.\"])(?:%s)*%s(?![\\w$])".formatted(qualifiers, spellings(scratch.name())));
    }

    private static String spellings(final String part) {
        return "(?:%s|%s)".formatted(Pattern.quote(Syntax.quote(part)), Pattern.quote(part));
    }
}
