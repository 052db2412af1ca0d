package io.incremental.nifi.query;

import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.schema.Table;
import org.jspecify.annotations.Nullable;

/**
 * The names that a part of a query can use.
 *
 * @param aliases the names in the select list, which some clauses may use too
 * @param outer the scope of the query around a subquery
 */
record Scope(
        Syntax syntax,
        Shape shape,
        List<String> aliases,
        @Nullable Scope outer) {
    /** Null for a column that is no term. Fails for a word that is no column, such as current_user. */
    @Nullable
    Term resolve(final Column column) {
        final Table table = column.getTable();
        final boolean qualified = table != null && table.getName() != null;
        if (qualified && table.getSchemaName() != null) {
            throw NotIncremental.uses(column);
        }
        if (!qualified && column.getColumnName().matches("(?i)current_\\w+|localtime\\w*|(?:session_|system_)?user")) {
            throw NotIncremental.varies(column);
        }
        final Term term = find(qualified ? fold(table.getName()) : "", fold(column.getColumnName()), column);
        return column.getArrayConstructor() == null ? term : null;
    }

    String fold(final String typed) {
        return Identifier.parse(typed).fold(syntax);
    }

    /** The columns that * or owner.* stands for. */
    List<Shape.Field> visible(final String owner) {
        return shape.fields().stream()
                .filter(field -> owner.isEmpty() ? !field.merged() : syntax.sameName(field.owner(), owner))
                .toList();
    }

    private @Nullable Term find(final String owner, final String name, final Column column) {
        final List<Shape.Field> visible = visible(owner);
        final List<Shape.Field> named = visible.stream()
                .filter(field -> syntax.sameName(field.name(), name))
                .toList();
        if (!named.isEmpty()) {
            return named.size() == 1 ? named.getFirst().term() : null;
        }
        if (visible.stream().anyMatch(field -> field.name().isEmpty())
                || (owner.isEmpty() && aliases.stream().anyMatch(alias -> syntax.sameName(alias, name)))) {
            return null;
        }
        if (outer == null) {
            throw NotIncremental.varies(column);
        }
        return outer.find(owner, name, column);
    }
}
