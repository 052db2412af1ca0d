package io.incremental.nifi.services;

import io.incremental.nifi.error.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Brings a private key, however it was pasted, into the PEM form that the driver reads. No message quotes it. */
final class PrivateKeyText {
    private static final int MAX_LENGTH = 32 * 1024;
    private static final Pattern PEM = Pattern.compile("-----BEGIN ([A-Z ]{1,40})-----([^-]*)-----END ");
    private static final String PLAIN = "PRIVATE KEY";
    private static final String ENCRYPTED = "ENCRYPTED PRIVATE KEY";
    private static final String TRADITIONAL = "RSA PRIVATE KEY";
    private static final byte SEQUENCE = 0x30;
    private static final int FIRST_FIELD = 4;

    private final String label;
    private final byte[] content;

    private PrivateKeyText(final String label, final byte[] content) {
        this.label = label;
        this.content = content;
    }

    static PrivateKeyText read(final String file) {
        try (InputStream bytes = Files.newInputStream(Path.of(file.strip()))) {
            return parse(new String(bytes.readNBytes(MAX_LENGTH + 1), StandardCharsets.US_ASCII));
        } catch (final IOException e) {
            // Neither the path nor the cause is shown: the key itself may have been pasted in place of its path.
            throw Failure.invalidSetting(
                    "The Private Key File cannot be read (" + e.getClass().getSimpleName() + ").",
                    "Give the path of a file that NiFi's user may read, on every node.");
        }
    }

    /** Takes PEM, also with its line breaks lost or written as \n; its body alone; or PEM encoded in Base64. */
    static PrivateKeyText parse(final String text) {
        if (text.length() > MAX_LENGTH) {
            throw unreadable("is longer than " + MAX_LENGTH + " characters");
        }
        final Matcher pem = PEM.matcher(text);
        if (pem.find()) {
            return switch (pem.group(1)) {
                case PLAIN, ENCRYPTED, TRADITIONAL -> new PrivateKeyText(pem.group(1), decode(pem.group(2)));
                case "PUBLIC KEY", "RSA PUBLIC KEY" -> throw unreadable("is a public key");
                default -> throw unreadable("is not in PKCS#8 format");
            };
        }
        final byte[] content = decode(text);
        if (content.length > FIRST_FIELD && content[0] == SEQUENCE) {
            // An encrypted key starts with its algorithm, which is a sequence, and a plain one with its version.
            return new PrivateKeyText(content[FIRST_FIELD] == SEQUENCE ? ENCRYPTED : PLAIN, content);
        }
        final String decoded = new String(content, StandardCharsets.US_ASCII);
        if (!PEM.matcher(decoded).find()) {
            throw unreadable("is not in PKCS#8 format");
        }
        return parse(decoded);
    }

    boolean isEncrypted() {
        return ENCRYPTED.equals(label);
    }

    /** The value of the driver's {@code private_key_base64}. */
    String forDriver() {
        final String pem = "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                .formatted(label, Base64.getMimeEncoder().encodeToString(content), label);
        return Base64.getEncoder().encodeToString(pem.getBytes(StandardCharsets.US_ASCII));
    }

    private static byte[] decode(final String text) {
        try {
            return Base64.getDecoder().decode(text.replaceAll("\\s|\\\\[rn]", ""));
        } catch (final IllegalArgumentException e) {
            throw unreadable("is not in PKCS#8 format");
        }
    }

    private static Failure unreadable(final String reason) {
        return Failure.invalidSetting(
                "The private key " + reason + ".", "Give the whole RSA private key as openssl pkcs8 -topk8 writes it.");
    }
}
