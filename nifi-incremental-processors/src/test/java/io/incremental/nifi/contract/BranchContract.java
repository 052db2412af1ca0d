package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sources that are added, renamed or labelled anew, for a table that has no key. */
abstract class BranchContract extends Contract {
    @BeforeEach
    void createSources() {
        tables("INTEGER", "orders_eu", "orders_us", "orders_aus");
        insert("orders_eu", "(1, 'eu', 5), (2, 'eu', 10)");
        insert("orders_us", "(3, 'us', 5), (4, 'us', 20)");
        insert("orders_aus", "(5, 'aus', 1), (6, 'aus', 5)");
    }

    private Passage load(String sources, String... properties) {
        return start().through(
                        branches("Sources", sources, "Filter By Source Suffix", "false")
                                .with(properties),
                        incremental(),
                        stage());
    }

    private void rename(String from, String to) {
        db.execute(
                "DROP VIEW inc",
                "DROP VIEW rv",
                "CREATE TABLE " + to + " AS SELECT * FROM " + from,
                "DROP TABLE " + from);
    }

    private String labels() {
        return String.join(" ", db.rows("SELECT id, source_suffix FROM tgt ORDER BY 1"));
    }

    @Test
    void c41EachSourceKeepsItsRowsWhateverItsLabel() {
        load("orders_eu, orders_us").succeeded();
        db.execute("DROP VIEW inc", "DROP VIEW rv");

        load("orders_aus, orders_eu, orders_us").succeeded();
        assertThat(labels()).isEqualTo("1|U 2|U 3|ORDERS_US 4|ORDERS_US 5|S 6|S");

        insert("orders_aus", "(7, 'aus', 6)");
        load("orders_us, orders_eu, orders_aus").succeeded();
        assertThat(labels()).isEqualTo("1|U 2|U 3|S 4|S 5|ORDERS_AUS 6|ORDERS_AUS 7|ORDERS_AUS");

        load("orders_us, orders_eu, orders_aus", "Suffix Length", "3").succeeded();
        assertThat(labels()).isEqualTo("1|_EU 2|_EU 3|_US 4|_US 5|AUS 6|AUS 7|AUS");
    }

    @Test
    void c42ARenamedSourceKeepsItsBranchAndAnotherDoesNotTakeIt() {
        load("orders_eu, orders_us").succeeded();
        rename("orders_eu", "orders_de");
        insert("orders_de", "(7, 'de', 11)");

        assertThat(load("orders_de, orders_us").succeeded().counts()).contains("inserted=1");
        load("orders_de, orders_aus").succeeded();

        assertThat(labels()).isEqualTo("1|E 2|E 3|ORDERS_US 4|ORDERS_US 5|S 6|S 7|E");
    }

    @ParameterizedTest
    @CsvSource({"0, 1|U 2|U 3|Z 4|Z", "1, 1|U 2|U 3|S 3|Z 4|S 4|Z"})
    void whereTheRowsDoNotTellEitherRemedyWorks(int remedy, String labels) {
        load("orders_eu, orders_us").succeeded();
        rename("orders_us", "orders_z");
        db.execute("UPDATE orders_z SET val = 'changed' WHERE id = 3");

        String error = load("orders_eu, orders_z")
                .failed("INVALID_SETTING", "no longer a source")
                .error();
        assertThat(labels()).isEqualTo("1|U 2|U 3|S 4|S");
        db.execute(Pattern.compile("UPDATE [^;]+")
                .matcher(error)
                .results()
                .toList()
                .get(remedy)
                .group());

        load("orders_eu, orders_z").succeeded();
        assertThat(db.rows("SELECT id, source_suffix FROM tgt WHERE id > 0 ORDER BY 1, 2"))
                .containsExactly(labels.split(" "));
    }

    @Test
    void anOnlySourceKeepsItsBatchesWhenOthersComeAndGo() {
        Step[] batches = {incremental("Strategy", "Source Batch"), stage()};
        for (String sources : List.of("orders_eu", "orders_us, orders_eu", "orders_eu", "orders_eu, orders_us")) {
            start().through(branches("Sources", sources, "Filter By Source Suffix", "false"))
                    .through(batches)
                    .succeeded();
        }

        assertThat(labels()).isEqualTo("1|U 2|U 3|S 4|S");
    }

    @Test
    void nestedBranchesAreCarriedOverToo() {
        for (String inner : List.of("orders_eu, orders_us", "orders_aus, orders_us, orders_eu")) {
            start().through(
                            branches("View Name", "all_s", "Sources", inner, "Filter By Source Suffix", "false"),
                            branches("Sources", "all_s", "Suffix Length", inner.contains("aus") ? "2" : "1"),
                            incremental(),
                            stage())
                    .succeeded();
        }

        assertThat(labels()).isEqualTo("1|_S/U 2|_S/U 3|_S/ORDERS_US 4|_S/ORDERS_US 5|_S/S 6|_S/S");
    }
}
