package io.incremental.nifi.load;

import static io.incremental.nifi.load.Samples.columns;
import static io.incremental.nifi.load.Samples.names;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RolesTest {
    private static final Relation TABLE = new Relation(List.of("main", "tgt"));
    private static final Relation SOURCE = new Relation(List.of("main", "src"));
    private static final Columns ORDERS = columns("id INTEGER", "ts TIMESTAMP", "op VARCHAR", "total DOUBLE");
    private static final Columns NO_TABLE = columns();

    @Test
    void theWatermarkIsTheVersionUnlessOneIsNamed() {
        assertThat(names(roles(rules("", false), window("ts", null), ORDERS, NO_TABLE)
                        .versions()))
                .containsExactly("ts");
        assertThat(names(roles(rules("total", false), window("ts", null), ORDERS, NO_TABLE)
                        .versions()))
                .containsExactly("total");
        assertThat(names(roles(rules("", false), null, ORDERS, NO_TABLE).versions()))
                .isEmpty();
    }

    @Test
    void theWatermarkTakesItsNameInTheTable() {
        Roles roles = roles(rules("", false), window("changed", "ts"), ORDERS, NO_TABLE);

        assertThat(names(roles.data())).containsExactly("id", "changed", "op", "total");
        assertThat(roles.inSource(roles.versions().list().getFirst()).name()).isEqualTo("ts");
    }

    @Test
    void aHistoryTracksWhatARowHoldsAndNotHowItChanged() {
        Roles roles = roles(rules("ts", true), null, ORDERS, NO_TABLE);

        assertThat(names(roles.tracked())).containsExactly("total");
        assertThat(names(roles.system())).containsExactly("LOAD_SEQUENCE", "START_TIME", "END_TIME", "IS_CURRENT");
    }

    @Test
    void anUpstreamLoadSequenceIsReplacedUnlessItIsTheVersion() {
        Columns source = ORDERS.plus(columns("LOAD_SEQUENCE BIGINT"));

        assertThat(names(roles(rules("ts", false), null, source, NO_TABLE).data()))
                .doesNotContain("LOAD_SEQUENCE");
        assertThat(names(roles(rules("load_sequence", false), null, source, NO_TABLE)
                        .data()))
                .contains("LOAD_SEQUENCE");
    }

    @Test
    void onlyTheTablesOwnBooleanIsAFlag() {
        Columns flagged = ORDERS.plus(columns("IS_DELETED BOOLEAN"));

        assertThat(roles(rules("ts", false), null, ORDERS, flagged).flag()).isPresent();
        assertThat(roles(rules("ts", false), null, flagged, flagged).flag()).isEmpty();
        assertThat(roles(rules("ts", false), null, ORDERS, columns("IS_DELETED VARCHAR"))
                        .flag())
                .isEmpty();
    }

    @Test
    void aColumnThatTheLoadWritesItselfIsRefused() {
        assertThatThrownBy(() -> roles(rules("ts", false), null, ORDERS.plus(columns("incr_rank INTEGER")), NO_TABLE))
                .hasMessageContaining("\"incr_rank\", which this load writes itself");
        assertThatThrownBy(() -> roles(rules("ts", true), null, ORDERS.plus(columns("END_TIME DATE")), NO_TABLE))
                .hasMessageContaining("\"END_TIME\", which this load writes itself");
    }

    @Test
    void aHistoryNeedsAVersionBesidesTheKey() {
        assertThatThrownBy(() -> roles(rules("id", true), null, ORDERS, NO_TABLE))
                .hasMessageContaining("Keep History needs the time of each change");
    }

    @Test
    void aPlainLoadMayNotWriteAHistoryTable() {
        Columns history = ORDERS.plus(HistoryQuery.columns(columns("ts TIMESTAMP")));

        assertThatThrownBy(() -> roles(rules("ts", false), null, ORDERS, history))
                .hasMessageContaining("is a history table");
    }

    @Test
    void aQueryMayNotDropTheWatermark() {
        assertThatThrownBy(() -> roles(rules("", false), window("gone", null), ORDERS, NO_TABLE))
                .hasMessageContaining("lacks the column \"gone\"");
    }

    private static LoadRules rules(String version, boolean history) {
        DeleteRules deletes =
                new DeleteRules(Identifier.parse("op"), List.of(), List.of(), List.of(), false, false, Duration.ZERO);
        List<Identifier> versions = version.isEmpty() ? List.of() : List.of(Identifier.parse(version));
        return new LoadRules(List.of(Identifier.parse("id")), versions, DriftPolicy.FAIL, deletes, history, List.of());
    }

    private static Window window(String inTable, String inSource) {
        Window.Strategy strategy = new Window.Strategy(inSource, null, List.of(), false);
        return new Window(
                SOURCE, TABLE, inTable, "UTC", false, Map.of(), List.of(), strategy, null, Window.Slicing.NONE, null);
    }

    private static Roles roles(LoadRules rules, Window window, Columns source, Columns table) {
        LoadRequest request = new LoadRequest(
                TABLE, SOURCE, rules, "", Lineage.Feed.PLAIN, window, List.of(), LoadHooks.NONE, Optional.empty());
        Description.State state = table.isEmpty() ? Description.State.MISSING : Description.State.TABLE;
        return new Roles(request, source, new Description(TABLE, state, table, Optional.empty()));
    }
}
