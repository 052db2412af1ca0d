package io.incremental.nifi.sql;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Columns in order, compared by a warehouse's rule for names. They print as a SQL list. */
public record Columns(Syntax syntax, List<Column> list) {
    private static final int NAMES_SHOWN = 30;

    public Columns {
        list = List.copyOf(list);
    }

    public boolean isEmpty() {
        return list.isEmpty();
    }

    public Optional<Column> named(final String exactName) {
        return list.stream()
                .filter(column -> syntax.sameName(column.name(), exactName))
                .findFirst();
    }

    public List<String> names() {
        return list.stream().map(Column::name).toList();
    }

    public boolean has(final Column column) {
        return named(column.name()).isPresent();
    }

    /** SQL's rule comes first. Failing that, a plain name finds the only column that differs from it in case. */
    public Optional<Column> find(final Identifier identifier) {
        return named(identifier.fold(syntax)).or(() -> {
            final List<Column> alike = list.stream()
                    .filter(column -> !identifier.quoted() && column.name().equalsIgnoreCase(identifier.text()))
                    .toList();
            return alike.size() == 1 ? Optional.of(alike.getFirst()) : Optional.empty();
        });
    }

    public Column require(final Identifier identifier, final String property, final Relation owner) {
        return find(identifier).orElseThrow(() -> unknown(identifier, property, owner.toString(), list));
    }

    public static Failure unknown(
            final Identifier identifier, final String property, final String owner, final List<?> names) {
        return new Failure(
                ErrorCode.UNKNOWN_COLUMN,
                "%s names %s, which is not a column of %s."
                        .formatted(property, Failure.excerpt(identifier.text()), owner),
                "Choose from " + summary(names) + ".");
    }

    public Columns require(final List<Identifier> identifiers, final String property, final Relation owner) {
        return with(identifiers.stream()
                .map(name -> require(name, property, owner))
                .distinct()
                .toList());
    }

    public Columns with(final List<Column> others) {
        return new Columns(syntax, others);
    }

    public Columns filter(final Predicate<Column> test) {
        return with(list.stream().filter(test).toList());
    }

    public Columns without(final Columns others) {
        return filter(column -> !others.has(column));
    }

    public Columns without(final Column other) {
        return without(with(List.of(other)));
    }

    /** These columns, then those of the others that are new. */
    public Columns plus(final Columns others) {
        return with(
                Stream.concat(list.stream(), others.without(this).list.stream()).toList());
    }

    public Columns plus(final Column other) {
        return plus(with(List.of(other)));
    }

    public String of(final String alias) {
        return join(", ", column -> column.of(alias));
    }

    /** A select list that gives each column as a NULL of its type. */
    public String asNulls() {
        return join(", ", column -> "CAST(NULL AS %s) AS %s".formatted(column.type(), column));
    }

    public String join(final String separator, final Function<Column, String> format) {
        return list.stream().map(format).collect(Collectors.joining(separator));
    }

    /** The names for a message. */
    public String summary() {
        return summary(list);
    }

    private static String summary(final List<?> names) {
        return names.stream()
                .limit(NAMES_SHOWN)
                .map(String::valueOf)
                .collect(Collectors.joining(", ", "", names.size() > NAMES_SHOWN ? " and more" : ""));
    }

    @Override
    public String toString() {
        return join(", ", Column::toString);
    }
}
