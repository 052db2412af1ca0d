package io.incremental.nifi.catalog;

import io.incremental.nifi.dialect.Extension;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.sql.Relation;

/** Picks among the rows of catalog/describe that give no position, where matching names in SQL would be slow. */
public interface Namesakes extends Extension {
    boolean isAbout(Row row, Relation name);
}
