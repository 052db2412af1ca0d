package io.incremental.nifi.services;

import io.incremental.nifi.error.Failure;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An account's name, as the login request wants it, and its address. */
record SnowflakeAccount(String name, String host) {
    private static final int MAX_LENGTH = 255;
    private static final Pattern IDENTIFIER_OR_URL = Pattern.compile("(?:https://|jdbc:snowflake://)?"
            + "(?<name>[a-z0-9][a-z0-9_-]*)(?<region>(?:\\.[a-z0-9-]+){0,4}?)"
            + "(?<domain>\\.snowflakecomputing\\.(?:com|cn))?(?::443)?/?");
    // A region has a digit or a hyphen, which tells it from ORGANIZATION.ACCOUNT and from a foreign host name.
    private static final Pattern REGION =
            Pattern.compile("(\\.[a-z0-9]*[0-9-][a-z0-9-]*(\\.(aws|azure|gcp))?)?(\\.privatelink)?");

    /** Takes an account identifier, a locator with its region, or the account's URL. */
    static SnowflakeAccount parse(final String text) {
        final String account = text.strip().toLowerCase(Locale.ROOT);
        final Matcher parts = IDENTIFIER_OR_URL.matcher(account);
        if (account.length() <= MAX_LENGTH && parts.matches()) {
            final String name = parts.group("name");
            final String region = parts.group("region");
            final String domain = parts.group("domain");
            if (domain != null || REGION.matcher(region).matches()) {
                // Host names have no underscores, so Snowflake also serves each account with hyphens for them.
                return new SnowflakeAccount(
                        name, name.replace('_', '-') + region + (domain == null ? ".snowflakecomputing.com" : domain));
            }
        }
        // The text is left out, as a pasted JDBC URL may hold a password.
        throw Failure.invalidSetting(
                "This is not a Snowflake account identifier.",
                "Write the organization and the account with a hyphen between them (myorg-myaccount), a locator with"
                        + " its region (xy12345.us-east-2.aws), or https://myorg-myaccount.snowflakecomputing.com.");
    }
}
