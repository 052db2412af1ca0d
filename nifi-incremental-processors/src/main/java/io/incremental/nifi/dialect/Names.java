package io.incremental.nifi.dialect;

import io.incremental.nifi.sql.Relation;
import java.sql.SQLException;
import java.util.List;

/** Resolves names as one session does. It may remember what it has asked the catalog. */
public interface Names {
    /** The object that the folded parts stand for, spelled so that a view finds it again. */
    Relation resolve(List<String> parts) throws SQLException;

    /** Every way in which {@link #resolve} may have spelled the object. */
    default List<List<String>> spellings(final Relation object) throws SQLException {
        return List.of(object.parts());
    }
}
