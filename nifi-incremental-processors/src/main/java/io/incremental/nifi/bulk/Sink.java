package io.incremental.nifi.bulk;

import java.io.IOException;
import java.sql.SQLException;

/** Takes chunks of whole rows into the warehouse. All calls come from one thread. */
public interface Sink extends AutoCloseable {

    void write(byte[] chunk) throws SQLException, IOException;

    void finish() throws SQLException, IOException;

    /** Frees what is left, finished or not. */
    @Override
    void close() throws SQLException, IOException;
}
