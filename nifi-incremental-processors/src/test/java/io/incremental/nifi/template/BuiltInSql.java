package io.incremental.nifi.template;

import io.incremental.nifi.dialect.Dialects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.velocity.runtime.parser.node.ASTReference;
import org.apache.velocity.runtime.parser.node.Node;

/** Reads the built-in templates as Velocity has parsed them. */
public final class BuiltInSql {
    private BuiltInSql() {}

    /** What the template of this name reads on any warehouse, such as {@code $table} or {@code $column.type}. */
    public static SortedSet<String> variables(String name) {
        return Dialects.syntaxes().stream()
                .flatMap(syntax -> Templates.builtIn(syntax, name).stream())
                .flatMap(template -> references((Node) template.getData()))
                .filter(reference -> !reference.startsWith("$foreach"))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Stream<String> references(Node node) {
        return node instanceof ASTReference
                ? Stream.of(node.literal().replaceAll("[{}!]", ""))
                : IntStream.range(0, node.jjtGetNumChildren())
                        .mapToObj(node::jjtGetChild)
                        .flatMap(BuiltInSql::references);
    }
}
