package io.incremental.nifi.template;

import static io.incremental.nifi.error.ErrorCode.INVALID_TEMPLATE;
import static io.incremental.nifi.template.Samples.assertFails;
import static io.incremental.nifi.template.Samples.stages;
import static io.incremental.nifi.template.Samples.variables;
import static io.incremental.nifi.testing.Syntaxes.DUCKDB;
import static io.incremental.nifi.testing.Syntaxes.SNOWFLAKE;
import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.dialect.Dialects;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StagesTest {
    @Test
    void namesStagesAndPhases() {
        String template = """
                SELECT 0;
                #stage('A')
                SELECT 1; SELECT ';' -- ;
                ; -- done
                #stage('Empty') /* nothing */ ;
                #stage("B $parameters.x", 'deploy')
                SELECT 2
                #stage('C', 'RUN', 'Undeploy') SELECT 3
                #foreach($i in [4..5])
                  #stage('D', 'Run, undeploy')
                  SELECT $i
                #end
                """;
        Set<String> usual = Set.of();
        Set<String> other = Set.of("Run", "Undeploy");
        assertThat(stages(DUCKDB, template, "x\ny"))
                .containsExactly(
                        new UserStage("SQL", "SELECT 0", "SELECT", usual),
                        new UserStage("A", "SELECT 1", "SELECT", usual),
                        new UserStage("A (2)", "SELECT ';' -- ;", "SELECT", usual),
                        new UserStage("B x y", "SELECT 2", "SELECT", Set.of("Deploy")),
                        new UserStage("C", "SELECT 3", "SELECT", other),
                        new UserStage("D", "SELECT 4", "SELECT", other),
                        new UserStage("D (2)", "SELECT 5", "SELECT", other));
        assertThat(stages(DUCKDB, "", "")).isEmpty();
    }

    @Test
    void runsOnlyInItsPhases() {
        UserStage stage = stages(DUCKDB, "SELECT 1", "").getFirst();
        assertThat(List.of("Run", "DEPLOY", "Undeploy")).map(stage::runsIn).containsExactly(true, true, false);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "duckdb | select 1",
                "duckdb | \"-- a\n(( Select 1))\"",
                "postgresql | /* a /* b */ c */select 1",
                "snowflake | \"// a\nselect 1\"",
                "snowflake | /* a /* b */ select 1"
            })
    void findsTheFirstKeyword(String warehouse, String text) {
        Syntax syntax = Dialects.syntaxes().stream()
                .filter(each -> each.folder().equals(warehouse))
                .findFirst()
                .orElseThrow();
        assertThat(Samples.stages(syntax, text, ""))
                .map(UserStage::firstKeyword)
                .containsExactly("SELECT");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            snowflake  | BEGIN
            snowflake  | BEGIN TRANSACTION
            snowflake  | PUT file:///data/*.csv @s
            snowflake  | SELECT a AS begin, 'it\\'s;' FROM t
            snowflake  | begin select 1; select case when a then 1 end as end, t.end from t; end
            snowflake  | DECLARE a INT; b INT; BEGIN IF (a) THEN BEGIN RETURN 1; END; END IF; RETURN 2; END
            snowflake  | BEGIN BEGIN TRANSACTION; FOR i IN 1 TO 2 DO SELECT 1; END FOR; COMMIT; END
            snowflake  | BEGIN CASE (a) WHEN 1 THEN RETURN 1; END; CASE WHEN b THEN RETURN 2; END CASE; END
            snowflake  | BEGIN DECLARE a INT; BEGIN SELECT 1; END; EXCEPTION WHEN OTHER THEN RAISE; END
            snowflake  | CREATE TASK t AS BEGIN SELECT 1; SELECT 2; END
            snowflake  | CREATE PROCEDURE p() RETURNS INT AS DECLARE a INT; BEGIN RETURN 1; END
            snowflake  | EXECUTE IMMEDIATE $$ BEGIN SELECT 1; END $$
            postgresql | BEGIN
            postgresql | DECLARE c CURSOR FOR SELECT 1
            postgresql | CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; SELECT CASE WHEN a THEN 1 END; END
            postgresql | CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)
            postgresql | DO $a$ BEGIN PERFORM $$;$$; END $a$
            duckdb     | SELECT '\\', E'\\';', "a;b" /* ; /* ; */ ; */
            """)
    void keepsAStatementWhole(String warehouse, String statement) {
        Syntax syntax = Dialects.syntaxes().stream()
                .filter(known -> known.folder().equals(warehouse))
                .findFirst()
                .orElseThrow();
        assertThat(stages(syntax, "SELECT 1;\n" + statement + ";\nSELECT 2;", ""))
                .map(UserStage::sql)
                .containsExactly("SELECT 1", statement, "SELECT 2");
    }

    @Test
    void refusesWhatHasNoClearEnd() {
        assertFails(() -> stages(SNOWFLAKE, "BEGIN SELECT 1; SELECT 2;", ""), INVALID_TEMPLATE, "#stage");
        assertFails(() -> stages(DUCKDB, "SELECT 'a; SELECT 2", ""), INVALID_TEMPLATE, "never ends");
        assertFails(() -> stages(DUCKDB, "SELECT 1 /* a", ""), INVALID_TEMPLATE, "never ends");
        assertFails(() -> stages(DUCKDB, "#stage('A', $parameters.x) SELECT 1", "a"), INVALID_TEMPLATE, "phase 'a'");
    }

    @Test
    void rendersExactlyOneQuery() {
        assertThat(query("-- a\n(SELECT $parameters.x) ; -- b\n")).isEqualTo("-- a\n(SELECT 'a;b')");
        assertFails(() -> query("SELECT 1; SELECT 2"), INVALID_TEMPLATE, "2 statements");
        assertFails(() -> query("-- nothing"), INVALID_TEMPLATE, "0 statements");
        assertFails(() -> query("#stage('A') SELECT 1"), INVALID_TEMPLATE, "#stage");
        assertFails(() -> query("DELETE FROM t"), INVALID_TEMPLATE, "not a query");
    }

    private static String query(String template) {
        return UserTemplate.parse("SQL", template).renderQuery(DUCKDB, variables("a;b"));
    }
}
