package io.incremental.nifi.sandbox.secured;

import io.incremental.nifi.sandbox.server.Installation;
import io.incremental.nifi.sandbox.server.NiFiServer;
import io.incremental.nifi.sandbox.server.Ports;
import io.incremental.nifi.sandbox.server.ServerOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A NiFi behind TLS, with file-based policies and two users who log in by certificate. */
final class SecuredNiFi implements AutoCloseable {
    static final String ADMIN = "admin";
    static final String GUEST = "guest";

    private static final String AUTHORIZERS = """
            <authorizers>
              <userGroupProvider>
                <identifier>users</identifier>
                <class>org.apache.nifi.authorization.FileUserGroupProvider</class>
                <property name="Users File">./conf/users.xml</property>
                <property name="Initial User Identity 1">CN=admin</property>
                <property name="Initial User Identity 2">CN=guest</property>
              </userGroupProvider>
              <accessPolicyProvider>
                <identifier>policies</identifier>
                <class>org.apache.nifi.authorization.FileAccessPolicyProvider</class>
                <property name="User Group Provider">users</property>
                <property name="Authorizations File">./conf/authorizations.xml</property>
                <property name="Initial Admin Identity">CN=admin</property>
              </accessPolicyProvider>
              <authorizer>
                <identifier>managed</identifier>
                <class>org.apache.nifi.authorization.StandardManagedAuthorizer</class>
                <property name="Access Policy Provider">policies</property>
              </authorizer>
            </authorizers>""";

    private final char[] password = UUID.randomUUID().toString().toCharArray();
    private final KeyStore trusted = KeyStore.getInstance("PKCS12");
    private final Path folder;
    private final NiFiServer server;

    SecuredNiFi(Path folder) throws GeneralSecurityException, IOException, InterruptedException {
        this.folder = folder;
        trusted.load(null, null);
        for (String name : List.of("server", ADMIN, GUEST)) {
            generateKey(name);
            trusted.setCertificateEntry(name, keyOf(name).getCertificate(name));
        }
        try (OutputStream out = Files.newOutputStream(storeOf("trusted"))) {
            trusted.store(out, password);
        }
        ServerOptions options = ServerOptions.in(folder.resolve("nifi")).withQuickStart();
        String secret = new String(password);
        for (Map.Entry<String, String> property : Map.ofEntries(
                        Map.entry("nifi.web.http.host", ""),
                        Map.entry("nifi.web.http.port", ""),
                        Map.entry("nifi.web.https.host", Ports.HOST),
                        Map.entry("nifi.web.https.port", String.valueOf(options.port())),
                        Map.entry("nifi.security.keystore", storeOf("server").toString()),
                        Map.entry("nifi.security.keystoreType", "PKCS12"),
                        Map.entry("nifi.security.keystorePasswd", secret),
                        Map.entry("nifi.security.truststore", storeOf("trusted").toString()),
                        Map.entry("nifi.security.truststoreType", "PKCS12"),
                        Map.entry("nifi.security.truststorePasswd", secret),
                        Map.entry("nifi.security.user.authorizer", "managed"))
                .entrySet()) {
            options = options.withProperty(property.getKey(), property.getValue());
        }
        Installation installation = Installation.create(options);
        Files.writeString(installation.configuration().resolve("authorizers.xml"), AUTHORIZERS);
        server = NiFiServer.start(installation, as(ADMIN));
    }

    /** Its canvas acts as the administrator. */
    NiFiServer server() {
        return server;
    }

    SSLContext as(String user) throws GeneralSecurityException, IOException {
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(keyOf(user), password);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    @Override
    public void close() {
        server.kill();
    }

    private void generateKey(String name) throws IOException, InterruptedException {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-alias",
                        name,
                        "-dname",
                        "CN=" + name,
                        "-ext",
                        "san=ip:" + Ports.HOST,
                        "-keystore",
                        storeOf(name).toString(),
                        "-storepass",
                        new String(password))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start()
                .waitFor();
    }

    private KeyStore keyOf(String name) throws GeneralSecurityException, IOException {
        return KeyStore.getInstance(storeOf(name).toFile(), password);
    }

    private Path storeOf(String name) {
        return folder.resolve(name + ".p12");
    }
}
