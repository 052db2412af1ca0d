package io.incremental.nifi.services;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.incremental.nifi.testing.SnowflakeStandIn;
import io.incremental.nifi.testing.TestKey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.Signature;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What the real driver sends to a stand-in. */
class SnowflakeLoginTest {
    @RegisterExtension
    final SnowflakeService service = new SnowflakeService();

    private SnowflakeStandIn.Login logIn() throws SQLException {
        service.enable().getConnection().close();
        return service.server.logins.getFirst();
    }

    @Test
    void sendsThePasswordExactlyAndTheNamesTrimmed() throws SQLException {
        service.withPassword(" p&ss=\"wörd ")
                .set("User", " loader ")
                .set("Role", "etl ")
                .set("Warehouse", " small")
                .set("Database", "\"My & Data\"")
                .set("Schema", "work")
                .set("QUERY_TAG", "nightly");

        SnowflakeStandIn.Login login = logIn();

        assertThat(login.data().path("ACCOUNT_NAME").asText()).isEqualToIgnoringCase("myorg-myaccount");
        assertThat(login.data().path("LOGIN_NAME").asText()).isEqualTo("loader");
        assertThat(login.data().path("PASSWORD").asText()).isEqualTo(" p&ss=\"wörd ");
        assertThat(login.data().at("/SESSION_PARAMETERS/QUERY_TAG").asText()).isEqualTo("nightly");
        assertThat(login.query())
                .containsEntry("roleName", "etl")
                .containsEntry("warehouse", "small")
                .containsEntry("databaseName", "\"My & Data\"")
                .containsEntry("schemaName", "work");
    }

    @Test
    void sendsTheAccessTokenAndNoLeftoverPassword() throws SQLException {
        service.withPassword("leftover").set("Authentication", "Access Token").set("Access Token", "the-token\n");

        JsonNode data = logIn().data();

        assertThat(data.path("AUTHENTICATOR").asText()).isEqualTo("PROGRAMMATIC_ACCESS_TOKEN");
        assertThat(data.path("TOKEN").asText()).isEqualTo("the-token");
        assertThat(data.toString()).doesNotContain("leftover");
    }

    @Test
    void asksTheOAuthProviderForATokenAtEachLogin() throws Exception {
        SnowflakeConnectionPool pool =
                service.withTokens("first", "second", "third").enable();

        try (Connection one = pool.getConnection();
                Connection other = pool.getConnection()) {
            assertThat(service.server.logins)
                    .map(login -> login.data().path("AUTHENTICATOR").asText() + " "
                            + login.data().path("TOKEN").asText())
                    .startsWith("OAUTH first", "OAUTH second");
        }
    }

    @Test
    void namesAProviderThatGivesNoToken() throws Exception {
        assertThatThrownBy(service.withTokens().enable()::getConnection)
                .hasMessageContaining("The OAuth Token Provider gave no token");
        assertThat(service.server.logins).isEmpty();
    }

    static Stream<Named<String>> pastedKeys() {
        return Stream.of(
                Named.of("plain", TestKey.PLAIN),
                Named.of("encrypted", TestKey.ENCRYPTED),
                Named.of("on one line", TestKey.ENCRYPTED.replace('\n', ' ')),
                Named.of("with escaped line breaks", TestKey.PLAIN.replace("\n", "\\n")),
                Named.of("indented, with Windows line breaks", TestKey.PLAIN.replace("\n", "\r\n  ")),
                Named.of("plain body", TestKey.PLAIN.replaceAll("-----.*", "")),
                Named.of("encrypted body", TestKey.ENCRYPTED.replaceAll("-----.*", "")),
                Named.of("in Base64", Base64.getEncoder().encodeToString(TestKey.PLAIN.getBytes(US_ASCII))));
    }

    @ParameterizedTest
    @MethodSource("pastedKeys")
    void signsWithAPastedKey(String key) throws Exception {
        service.set("Private Key", key).set("Private Key Passphrase", TestKey.PASSPHRASE);

        assertSignedByTheKey(logIn().data());
    }

    @Test
    void signsWithAKeyFile(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("key.p8"), TestKey.ENCRYPTED);
        service.set("Private Key File", file.toString()).set("Private Key Passphrase", TestKey.PASSPHRASE);

        assertSignedByTheKey(logIn().data());
    }

    @Test
    void switchesOffProbesTelemetryAndArrow() throws SQLException {
        service.withPassword("secret");
        assertThat(new SnowflakeLogin(service.context()).parameters())
                .containsEntry("disablePlatformDetection", "true")
                .containsEntry("CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED", "false");

        JsonNode data = logIn().data();
        service.pool.close();

        assertThat(data.at("/CLIENT_ENVIRONMENT/PLATFORM")).hasToString("[\"disabled\"]");
        assertThat(data.at("/SESSION_PARAMETERS/OPT_OUT_ERROR_LOGGING").asText())
                .isEqualTo("true");
        assertThat(data.at("/SESSION_PARAMETERS/JDBC_QUERY_RESULT_FORMAT").asText())
                .isEqualTo("JSON");
        assertThat(service.server.paths).noneMatch(path -> path.contains("telemetry"));
    }

    @Test
    void aParameterReplacesADefaultInAnyCase() {
        service.withPassword("secret").set("jdbc_query_result_format", "ARROW");

        Properties parameters = new SnowflakeLogin(service.context()).parameters();

        assertThat(parameters)
                .containsEntry("JDBC_QUERY_RESULT_FORMAT", "ARROW")
                .doesNotContainValue("JSON");
    }

    @ParameterizedTest
    @CsvSource({
        "' MyOrg-MyAccount ', myorg-myaccount, myorg-myaccount.snowflakecomputing.com",
        "myorg-my_account, myorg-my_account, myorg-my-account.snowflakecomputing.com",
        "xy12345.us-east-2.aws, xy12345, xy12345.us-east-2.aws.snowflakecomputing.com",
        "xy12345.us-east-1.privatelink, xy12345, xy12345.us-east-1.privatelink.snowflakecomputing.com",
        "https://myorg-a.snowflakecomputing.com/, myorg-a, myorg-a.snowflakecomputing.com",
        "myorg-a.privatelink.snowflakecomputing.cn:443, myorg-a, myorg-a.privatelink.snowflakecomputing.cn"
    })
    void readsAnAccountAsPeopleWriteIt(String text, String name, String host) {
        assertThat(SnowflakeAccount.parse(text)).isEqualTo(new SnowflakeAccount(name, host));
    }

    @ParameterizedTest
    @CsvSource({
        "Account, MYORG.MYACCOUNT, with a hyphen",
        "Account, https://app.snowflake.com/myorg/myaccount, not a Snowflake account",
        "Account, a.snowflakecomputing.com.example.org, not a Snowflake account",
        "Host, https://127.0.0.1, no https://",
        "User, ' ', blank",
        "Private Key, not a key, not in PKCS#8 format",
        "Private Key File, no/such/file.p8, cannot be read",
        "PASSWORD, x, Use Password",
        "query tag, x, not the name of a parameter",
        "Max Wait Time, 10 ms, Max Wait Time"
    })
    void badPropertiesAreInvalid(String property, String text, String message) {
        service.set("Private Key", TestKey.PLAIN).set(property, text);

        assertThat(service.problems()).contains(message);
    }

    @Test
    void aKeyPairNeedsOneUsableKey(@TempDir Path folder) throws Exception {
        String publicKey = TestKey.pem("PUBLIC KEY", TestKey.PAIR.getPublic().getEncoded());
        Path file = Files.writeString(folder.resolve("key.p8"), TestKey.PLAIN);

        assertThat(service.problems()).contains("Set either Private Key or Private Key File");
        assertThat(service.set("Private Key", publicKey).problems()).contains("is a public key");
        assertThat(service.set("Private Key", "A".repeat(40_000)).problems()).contains("is longer than");
        assertThat(service.set("Private Key", TestKey.ENCRYPTED).problems()).contains("Set Private Key Passphrase");
        assertThat(service.set("Private Key File", file.toString()).problems()).contains("exactly one private key");
    }

    private static void assertSignedByTheKey(JsonNode data) throws Exception {
        assertThat(data.path("AUTHENTICATOR").asText()).isEqualTo("SNOWFLAKE_JWT");
        String[] token = data.path("TOKEN").asText().split("\\.");
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initVerify(TestKey.PAIR.getPublic());
        signature.update((token[0] + "." + token[1]).getBytes(US_ASCII));
        assertThat(signature.verify(Base64.getUrlDecoder().decode(token[2]))).isTrue();

        byte[] fingerprint = MessageDigest.getInstance("SHA-256")
                .digest(TestKey.PAIR.getPublic().getEncoded());
        JsonNode claims = new ObjectMapper().readTree(Base64.getUrlDecoder().decode(token[1]));
        assertThat(claims.path("iss").asText())
                .isEqualTo(
                        "MYORG-MYACCOUNT.LOADER.SHA256:" + Base64.getEncoder().encodeToString(fingerprint));
    }
}
