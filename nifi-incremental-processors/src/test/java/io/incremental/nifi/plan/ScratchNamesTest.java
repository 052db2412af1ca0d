package io.incremental.nifi.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sql.Relation;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScratchNamesTest {
    private static String hidden(String text, String... scratch) {
        ScratchNames names = new ScratchNames();
        names.explain(new Relation(List.of(scratch)), "the rows for $T");
        return names.hideIn(text);
    }

    @Test
    void everySpellingOfAWarehouseIsHidden() {
        assertThat(hidden(
                        "COPY incremental_changes, relation \"incremental_changes\", pg_temp_3.incremental_changes.",
                        "pg_temp",
                        "incremental_changes"))
                .isEqualTo("COPY the rows for $T, relation the rows for $T, the rows for $T.");
        assertThat(hidden("\"DB\".\"S\".\"T__CHANGES\" is 'DB.S.T__CHANGES'", "DB", "S", "T__CHANGES"))
                .isEqualTo("The rows for $T is 'the rows for $T'");
    }

    @Test
    void aUsersTableWithASimilarNameStays() {
        String text =
                "\"public\".\"incremental_changes\", public.incremental_changes, my_incremental_changes, incremental_changes_2";
        assertThat(hidden(text, "pg_temp", "incremental_changes")).isEqualTo(text);
    }
}
