package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.load.DeleteRules;
import io.incremental.nifi.load.DriftPolicy;
import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table's definition in a form that can be stored, so that the tables that read it can refresh it.
 *
 * @param reads the identities of what its input names, which must be the same for whoever refreshes it
 */
record Declaration(
        DynamicTableSpec.Mode mode,
        Input.Rendered input,
        List<List<String>> reads,
        List<Identifier> key,
        List<Identifier> versions,
        List<Identifier> tracked,
        @Nullable Identifier surrogateKey,
        Deletes deletes) {
    record Deletes(
            @Nullable Identifier operation,
            List<String> deleteValues,
            List<String> insertValues,
            List<String> updateValues,
            boolean soft,
            boolean retain) {}

    static Declaration of(final DynamicTableSpec.Mode mode, final LoadRules rules, final Input input) {
        final DeleteRules codes = rules.deletes();
        return new Declaration(
                mode,
                input.rendered(),
                identities(input),
                rules.key(),
                rules.versions(),
                rules.tracked(),
                rules.surrogateKey(),
                new Deletes(
                        codes.operation(),
                        codes.deleteValues(),
                        codes.insertValues(),
                        codes.updateValues(),
                        codes.soft(),
                        codes.retain()));
    }

    /** Empty if the names mean other objects on this connection. */
    Optional<Definition> definition(final RunContext context, final Lineage lineage, final Relation table) {
        final Input rows = new Input(context, lineage, input, table);
        if (!identities(rows).equals(reads)) {
            return Optional.empty();
        }
        final DeleteRules codes = new DeleteRules(
                deletes.operation(),
                deletes.deleteValues(),
                deletes.insertValues(),
                deletes.updateValues(),
                deletes.soft(),
                deletes.retain(),
                DeleteRules.NONE.retention());
        final LoadRules rules = new LoadRules(
                key, versions, DriftPolicy.ADD_AND_WIDEN, codes, mode == DynamicTableSpec.Mode.HISTORY, tracked);
        return Optional.of(new Definition(context, mode, rules.withSurrogateKey(surrogateKey), rows, true));
    }

    private static List<List<String>> identities(final Input input) {
        return input.named().stream()
                .filter(Description::exists)
                .map(object -> object.name().identity())
                .toList();
    }
}
