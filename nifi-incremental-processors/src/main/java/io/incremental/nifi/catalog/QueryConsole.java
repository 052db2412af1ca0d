package io.incremental.nifi.catalog;

import io.incremental.nifi.dialect.Extension;
import io.incremental.nifi.plan.Answer;
import io.incremental.nifi.plan.Warehouse;

/** Runs a user's query such that it can change nothing, and read nothing but the database. */
public interface QueryConsole extends Extension {
    /** The first rows, as text that is cut at a length. A query that could do more is refused. */
    Answer run(Warehouse warehouse, String query, int rows, int valueLength);
}
