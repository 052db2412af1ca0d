package io.incremental.nifi.run;

import io.incremental.nifi.error.Failure;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * What the parameter {@code sourcesuffix} asks for.
 *
 * @param suffixes upper case and sorted; empty selects every branch
 */
public record BranchSelection(List<String> suffixes, boolean deploy) {
    public static final String PARAMETER = "sourcesuffix";
    public static final String ALL = "ALL";

    private static final String DEPLOY = "DEPLOY";
    private static final Pattern PUNCTUATION = Pattern.compile("[\\h\\v,;()\\[\\]'\"\\u2018\\u2019\\u201c\\u201d]+");
    private static final Pattern SUFFIX = Pattern.compile("[\\p{L}\\p{N}_$]+(?:-[\\p{L}\\p{N}_$]+)*");

    static BranchSelection parse(final String typed) {
        final List<String> words = PUNCTUATION
                .splitAsStream(typed.isBlank() ? ALL : typed.toUpperCase(Locale.ROOT))
                .filter(word -> !word.isEmpty())
                .distinct()
                .sorted()
                .toList();
        if (words.isEmpty() || !words.stream().allMatch(SUFFIX.asMatchPredicate())) {
            throw invalid(typed, "is not a list of suffixes");
        }
        final boolean deploy = words.contains(DEPLOY);
        if (deploy && words.size() > 1) {
            throw invalid(typed, "asks both to deploy and to load");
        }
        return new BranchSelection(deploy || words.contains(ALL) ? List.of() : words, deploy);
    }

    public boolean includes(final String suffix) {
        return suffixes.isEmpty() || suffixes.contains(suffix);
    }

    private static Failure invalid(final String typed, final String problem) {
        return Failure.invalidParameter(
                "The parameter %s, %s, %s.".formatted(PARAMETER, Failure.excerpt(typed), problem),
                "Write suffixes such as A,B, or ALL, or DEPLOY.");
    }
}
