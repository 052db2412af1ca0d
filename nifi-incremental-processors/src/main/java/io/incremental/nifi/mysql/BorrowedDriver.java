package io.incremental.nifi.mysql;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.WeakHashMap;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A class loader that lends Debezium the pool's driver, because the licences of MySQL's and MariaDB's drivers keep them
 * out of the bundle. It defines Debezium's MySQL connector itself, since that refers to the driver's classes.
 */
final class BorrowedDriver extends ClassLoader {
    private static final String CONNECTOR = "io.debezium.connector.mysql.";
    private static final Map<ClassLoader, WeakReference<BorrowedDriver>> KNOWN = new WeakHashMap<>();

    static {
        registerAsParallelCapable();
        try {
            DriverManager.registerDriver(new MariaDb());
        } catch (final SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private final ClassLoader pool;

    private BorrowedDriver(final ClassLoader pool) {
        super(BorrowedDriver.class.getClassLoader());
        this.pool = pool;
    }

    static synchronized BorrowedDriver of(final Connection connection) {
        final ClassLoader pool = connection.getClass().getClassLoader();
        final BorrowedDriver loader =
                Optional.ofNullable(KNOWN.get(pool)).map(WeakReference::get).orElseGet(() -> new BorrowedDriver(pool));
        KNOWN.put(pool, new WeakReference<>(loader));
        return loader;
    }

    Driver driver(final boolean mariaDb) throws SQLException {
        try {
            return loadClass(mariaDb ? "org.mariadb.jdbc.Driver" : "com.mysql.cj.jdbc.Driver")
                    .asSubclass(Driver.class)
                    .getConstructor()
                    .newInstance();
        } catch (final ReflectiveOperationException e) {
            throw new SQLException("The Source Connection Pool does not lend its driver: " + e, e);
        }
    }

    @Override
    protected Class<?> loadClass(final String name, final boolean resolve) throws ClassNotFoundException {
        if (name.startsWith("com.mysql.") || name.startsWith("org.mariadb.")) {
            return pool.loadClass(name);
        }
        if (!name.startsWith(CONNECTOR)) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            final Class<?> loaded = findLoadedClass(name);
            return loaded == null ? findClass(name) : loaded;
        }
    }

    @Override
    protected Class<?> findClass(final String name) throws ClassNotFoundException {
        try (InputStream in =
                name.startsWith(CONNECTOR) ? getResourceAsStream(name.replace('.', '/') + ".class") : null) {
            if (in == null) {
                throw new ClassNotFoundException(name);
            }
            final byte[] bytes = in.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (final IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    /** Debezium's MariaDB connector asks DriverManager. This driver answers only on that connector's threads. */
    private static final class MariaDb implements Driver {
        @Override
        public @Nullable Connection connect(final String url, final Properties options) throws SQLException {
            return acceptsURL(url) && Thread.currentThread().getContextClassLoader() instanceof BorrowedDriver loader
                    ? loader.driver(true).connect(url, options)
                    : null;
        }

        @Override
        public boolean acceptsURL(final String url) {
            return url.startsWith("jdbc:mariadb:")
                    && Thread.currentThread().getContextClassLoader() instanceof BorrowedDriver;
        }

        @Override
        public DriverPropertyInfo[] getPropertyInfo(final String url, final Properties options) {
            return new DriverPropertyInfo[0];
        }

        @Override
        public int getMajorVersion() {
            return 1;
        }

        @Override
        public int getMinorVersion() {
            return 0;
        }

        @Override
        public boolean jdbcCompliant() {
            return false;
        }

        @Override
        public Logger getParentLogger() throws SQLFeatureNotSupportedException {
            throw new SQLFeatureNotSupportedException();
        }
    }
}
