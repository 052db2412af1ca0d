package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two databases that have tables of the same name. */
class DuckDbAttachedDatabasesTest extends Contract {
    @Override
    protected TestWarehouse open() {
        return Warehouses.duckDb();
    }

    @BeforeEach
    void attach() {
        db.execute("ATTACH ':memory:' AS other");
        tables("INTEGER", "src", "other.src", "other.tgt");
        insert("src", "(1, 'own', 1)");
        insert("other.src", "(2, 'other', 1)");
        insert("other.tgt", "(3, 'namesake', 1)");
    }

    @Test
    void aViewInAnotherDatabaseReadsTheSourceThatWasNamed() {
        run(incremental("View Name", "other.inc", "Source", "src"), stage());
        assertThat(target()).containsExactly("1|own");
    }

    @Test
    void aNamesakeInAnotherDatabaseCanBeTheSource() {
        run(incremental("Source", "other.main.tgt"), stage());
        assertThat(target()).containsExactly("3|namesake");
    }

    @Test
    void aTableUnderTwoNamesIsStillItsOwnSource() {
        start().through(stage("Source", "other.tgt", "Table Name", "OTHER.main.Tgt"))
                .failed("INVALID_SETTING", "own source");
    }

    @Test
    void onlyAsciiLettersMatchInTheOtherCase() {
        tables("INTEGER", "\"Été\"");
        insert("\"Été\"", "(4, 'capital', 1)");
        start().through(stage("Source", "\"ÉTé\"", "Table Name", "\"été\"")).succeeded();
        assertThat(db.rows("SELECT id, val FROM \"été\"")).containsExactly("4|capital");
    }
}
