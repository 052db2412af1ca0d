package io.incremental.nifi.compatibility;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.SqlProcessor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.components.ConfigurableComponent;
import org.apache.nifi.components.PropertyDependency;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processor.Relationship;
import org.junit.jupiter.api.Test;

/** Writes docs/properties.md from what the processors and services tell NiFi. */
class PropertyReferenceTest {
    private static final Path PAGE = Bundle.ROOT.resolve("docs/properties.md");
    private static final String HEADING = """
            # Properties

            `scripts/regenerate` writes this page from the processors. A property in **bold** needs a value, and one
            marked EL takes Expression Language.

            """;

    @Test
    void isCurrent() throws IOException {
        List<ConfigurableComponent> components = Bundle.components();
        String page = HEADING
                + components.stream()
                        .map(Bundle::name)
                        .map(name -> "[%s](#%s)".formatted(name, name.toLowerCase(Locale.ROOT)))
                        .collect(joining(" ·\n", "", "\n"))
                + components.stream().map(PropertyReferenceTest::section).collect(joining());
        if (Bundle.REGENERATE) {
            Files.writeString(PAGE, page);
        }
        assertThat(PAGE).as("Run scripts/regenerate").usingCharset("UTF-8").hasContent(page);
    }

    @Test
    void everyComponentExplainsItself() {
        assertThat(Bundle.components()).isNotEmpty().allSatisfy(component -> {
            String details = "/docs/" + component.getClass().getName() + "/additionalDetails.md";
            assertThat(getClass().getResource(details)).as(details).isNotNull();
            assertThat(component.getPropertyDescriptors())
                    .allSatisfy(
                            property -> assertThat(property.getDescription()).endsWith("."));
        });
    }

    @Test
    void everyProcessorThatRunsSqlHasTheAdvancedEntry() throws IOException {
        String listed = Files.readString(
                Bundle.ROOT.resolve("nifi-incremental-ui/src/main/webapp/META-INF/nifi-processor-configuration"));
        assertThat(Bundle.components())
                .filteredOn(SqlProcessor.class::isInstance)
                .isNotEmpty()
                .allSatisfy(processor ->
                        assertThat(listed).contains(processor.getClass().getName() + ":"));
    }

    private static String section(ConfigurableComponent component) {
        StringBuilder text = new StringBuilder("\n## %s\n\n%s\n\n| Property | Default | Meaning |\n|---|---|---|\n"
                .formatted(
                        Bundle.name(component),
                        escape(component
                                .getClass()
                                .getAnnotation(CapabilityDescription.class)
                                .value())));
        component.getPropertyDescriptors().forEach(property -> text.append(row(property)));
        DynamicProperty dynamic = component.getClass().getAnnotation(DynamicProperty.class);
        if (dynamic != null) {
            text.append("| *%s* | | %s |\n".formatted(escape(dynamic.name()), escape(dynamic.description())));
        }
        Set<Relationship> relationships = Bundle.relationships(component);
        if (!relationships.isEmpty()) {
            text.append(relationships.stream()
                    .map(relationship -> code(relationship.getName()))
                    .collect(joining(", ", "\nRelationships: ", ".\n")));
        }
        return text.toString();
    }

    private static String row(PropertyDescriptor property) {
        List<String> meaning = new ArrayList<>(List.of(escape(property.getDescription())));
        Bundle.values(property).stream()
                .filter(value -> value.getDescription() != null)
                .forEach(value -> meaning.add(code(value.getValue()) + ": " + escape(value.getDescription())));
        property.getDependencies().stream()
                .map(PropertyReferenceTest::condition)
                .sorted()
                .forEach(meaning::add);
        return "| %s%s | %s | %s |\n"
                .formatted(
                        property.isRequired() ? "**" + property.getName() + "**" : property.getName(),
                        property.isExpressionLanguageSupported() ? " <sup>EL</sup>" : "",
                        property.getDefaultValue() == null ? "" : code(property.getDefaultValue()),
                        String.join("<br>", meaning));
    }

    private static String condition(PropertyDependency dependency) {
        Set<String> values = dependency.getDependentValues();
        return "*Only when %s is %s.*"
                .formatted(
                        dependency.getPropertyName(),
                        values == null ? "set" : String.join(" or ", new TreeSet<>(values)));
    }

    private static String code(String text) {
        return "`" + text.replace("|", "\\|") + "`";
    }

    private static String escape(String text) {
        return text.replaceAll("[|*<$`]|__", "\\\\$0").replace('\n', ' ');
    }
}
