package io.incremental.nifi.compatibility;

import io.incremental.nifi.bookkeeping.FeedDefinition;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.contract.Database;
import io.incremental.nifi.join.Arrival;
import io.incremental.nifi.join.JoinResult;
import io.incremental.nifi.run.Item;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.sql.SystemColumn;
import io.incremental.nifi.template.BuiltInSql;
import io.incremental.nifi.template.TemplateFolder;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.nifi.components.ConfigurableComponent;
import org.apache.nifi.components.PropertyDescriptor;

/** Everything that a user's flows, SQL and scripts can depend on, one fact a line. */
final class Surface {
    private static final Path SOURCES = Path.of("src/main/java");

    private static final Pattern ATTRIBUTE = Pattern.compile("\"(incremental\\.[a-z.]+)\"");
    private static final Pattern METHOD = Pattern.compile("case \"(\\w+/\\d)\"");
    private static final Pattern USAGE = Pattern.compile("Usage: (scripts/[\\w-]+)(.*)");
    private static final Pattern FLAG = Pattern.compile("--[a-z-]+");

    private final SortedSet<String> facts = new TreeSet<>();

    private Surface() {}

    /** The database holds bookkeeping tables that this version made. */
    static SortedSet<String> of(Database database) throws IOException, ReflectiveOperationException {
        Surface surface = new Surface();
        Bundle.components().forEach(surface::component);
        surface.attributes();
        surface.templates();
        surface.scripts();
        // These reach the error codes and the statuses too.
        List.of(
                        Report.class,
                        Lineage.class,
                        Item.class,
                        Arrival.class,
                        JoinResult.class,
                        FeedDefinition.class,
                        ViewStamp.class,
                        SystemColumn.class)
                .forEach(surface::format);
        String columns = """
                        SELECT UPPER(table_name) || '.' || UPPER(column_name) || ' ' || data_type
                        FROM information_schema.columns
                        WHERE LOWER(table_name) IN ('load_sequence', 'extract_audit') OR CONTAINS(table_name, '__')""";
        database.rows(columns).forEach(column -> surface.add("table", column));
        return surface.facts;
    }

    private void component(ConfigurableComponent component) {
        String name = Bundle.name(component);
        add("component", component.getClass().getName());
        for (PropertyDescriptor property : component.getPropertyDescriptors()) {
            String subject = name + ": " + property.getName();
            add("property", subject);
            Bundle.values(property).forEach(value -> add("property", subject + ", allows " + value.getValue()));
            if (property.getDefaultValue() != null) {
                add("property", subject + ", defaults to " + property.getDefaultValue());
            }
            if (!property.isRequired()) {
                add("property", subject + ", is optional");
            }
            if (property.isExpressionLanguageSupported()) {
                add("property", subject + ", takes Expression Language");
            }
        }
        Bundle.relationships(component).forEach(relationship -> add("relationship", name + ": " + relationship));
    }

    private void attributes() throws IOException {
        for (Path file : files(SOURCES)) {
            ATTRIBUTE.matcher(Files.readString(file)).results().forEach(name -> add("attribute", name.group(1)));
        }
        RunAttributes.of(RowCounts.ZERO).keySet().forEach(name -> add("attribute", name));
    }

    private void templates() throws IOException, ReflectiveOperationException {
        declared("BUILT_IN").forEach(name -> add("variable", "$" + name));
        declared("RUN_FIELDS").forEach(name -> add("variable", "$run." + name));
        declared("FORMS").forEach(name -> add("variable", "$parameters.x." + name));
        METHOD.matcher(Files.readString(SOURCES.resolve("io/incremental/nifi/template/AllowedMembers.java")))
                .results()
                .forEach(method -> add("method", method.group(1)));
        for (String name : TemplateFolder.REPLACEABLE) {
            add("sql", name);
            BuiltInSql.variables(name).forEach(variable -> add("sql", name + " " + variable));
        }
        files(Bundle.ROOT.resolve("templates")).forEach(file -> add("flow", file.getFileName()));
    }

    private void scripts() throws IOException {
        for (Path file : files(Bundle.ROOT.resolve("scripts"))) {
            if (file.getParent().endsWith("scripts")) {
                add("script", Bundle.ROOT.relativize(file));
            }
            flags(file);
        }
        for (Path file : files(Bundle.ROOT.resolve("nifi-incremental-sandbox/src/main/java"))) {
            flags(file);
        }
    }

    private void flags(Path file) throws IOException {
        Matcher usage = USAGE.matcher(Files.readString(file));
        while (usage.find()) {
            FLAG.matcher(usage.group(2)).results().forEach(flag -> add("script", usage.group(1) + " " + flag.group()));
        }
    }

    private void format(Type type) {
        if (type instanceof ParameterizedType generic) {
            Stream.of(generic.getActualTypeArguments()).forEach(this::format);
        } else if (type instanceof Class<?> plain && plain.isEnum()) {
            Stream.of(plain.getEnumConstants()).forEach(constant -> add("value", brief(plain) + "." + constant));
        } else if (type instanceof Class<?> plain && plain.isRecord()) {
            for (RecordComponent field : plain.getRecordComponents()) {
                if (add("json", brief(plain) + "." + field.getName() + " " + brief(field.getGenericType()))) {
                    format(field.getGenericType());
                }
            }
        }
    }

    private boolean add(String kind, Object fact) {
        return facts.add(kind + " " + fact);
    }

    private static String brief(Type type) {
        return type.getTypeName().replaceAll("([a-z]+\\.)+", "").replace('$', '.');
    }

    private static Set<?> declared(String constant) throws ReflectiveOperationException {
        Field field = Class.forName("io.incremental.nifi.template.Declarations").getDeclaredField(constant);
        field.setAccessible(true);
        return (Set<?>) field.get(null);
    }

    private static List<Path> files(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(Files::isRegularFile).toList();
        }
    }
}
