package io.incremental.nifi.query;

import io.incremental.nifi.sql.Relation;

/** One mention of a table in a query. A table that is joined to itself has two. */
record Occurrence(int number, Relation table) {}
