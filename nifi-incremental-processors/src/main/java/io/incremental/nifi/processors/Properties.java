package io.incremental.nifi.processors;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.services.Validation;
import io.incremental.nifi.sql.Durations;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.template.TemplateFolder;
import io.incremental.nifi.template.UserTemplate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.dbcp.DBCPService;
import org.apache.nifi.expression.ExpressionLanguageScope;

/** Builders for the kinds of property that the processors share. */
final class Properties {
    static final PropertyDescriptor CONNECTION_POOL = new PropertyDescriptor.Builder()
            .name("Connection Pool")
            .description("The connections to the warehouse: Snowflake, DuckDB, or PostgreSQL 15 or later.")
            .identifiesControllerService(DBCPService.class)
            .required(true)
            .build();

    static final PropertyDescriptor STATEMENT_TIMEOUT = duration(
                    "Statement Timeout",
                    "How long one statement may run before it is cancelled and the flow file goes to retry.",
                    "1 hour")
            .build();

    static final PropertyDescriptor TEMPLATE_FOLDER = new PropertyDescriptor.Builder()
            .name("Template Folder")
            .description("A folder of files that replace the built-in SQL for creating or dropping tables and views,"
                    + " at paths such as snowflake/view/create.sql.vm. Changes apply from the next run.")
            .addValidator((subject, input, context) -> Validation.of(subject, () -> {
                if (!input.isBlank()) {
                    TemplateFolder.read(input);
                }
            }))
            .build();

    static final PropertyDescriptor SOURCE = objectName(
                    "Source", "The table or view to read. By default, the one that the upstream processor made.")
            .build();

    static final PropertyDescriptor VIEW_NAME = objectName("View Name", "The view to create, such as WORK.STG_ORDERS.")
            .required(true)
            .build();

    static final PropertyDescriptor DROP_WITH_ROWS = flag(
                    "Drop Table With Rows",
                    "Whether the Undeploy phase drops the table even though it holds rows.",
                    false)
            .build();

    private Properties() {}

    /** A processor's own properties, among those that every SQL processor has. */
    static List<PropertyDescriptor> ofSqlProcessor(final PropertyDescriptor... own) {
        return Stream.of(Stream.of(CONNECTION_POOL), Arrays.stream(own), Stream.of(STATEMENT_TIMEOUT, TEMPLATE_FOLDER))
                .flatMap(Function.identity())
                .toList();
    }

    static List<Identifier> someColumns(final String typed) {
        final List<Identifier> columns = Identifier.parseList(typed);
        if (columns.isEmpty()) {
            throw Failure.invalidSetting(Failure.excerpt(typed) + " names no column.", "Name at least one.");
        }
        return columns;
    }

    static PropertyDescriptor.Builder objectName(final String name, final String description) {
        return parsed(name, description + " Double quotes keep a name's exact case.", ObjectName::parse);
    }

    static PropertyDescriptor.Builder columns(final String name, final String description) {
        return parsed(name, description + " Separate several with commas.", Properties::someColumns);
    }

    static PropertyDescriptor.Builder duration(final String name, final String description, final String defaultValue) {
        return parsed(name, description, Durations::require).required(true).defaultValue(defaultValue);
    }

    /** Text that takes Expression Language. The parser's failure is the validation message. */
    static PropertyDescriptor.Builder parsed(
            final String name, final String description, final Consumer<String> parser) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .description(description)
                .expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
                .addValidator((subject, input, context) -> context.isExpressionLanguagePresent(input)
                        ? Validation.valid(subject)
                        : Validation.of(subject, () -> {
                            if (!input.isBlank()) {
                                parser.accept(input);
                            }
                        }));
    }

    /** SQL with Velocity. It takes no Expression Language, so no attribute can become SQL. */
    static PropertyDescriptor.Builder template(final String name, final String description) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .description(
                        description + " It is a Velocity template: $parameters.x is a job parameter, always escaped.")
                .addValidator(
                        (subject, input, context) -> Validation.of(subject, () -> UserTemplate.parse(name, input)));
    }

    static PropertyDescriptor.Builder flag(final String name, final String description, final boolean defaultValue) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .description(description)
                .required(true)
                .allowableValues("true", "false")
                .defaultValue(String.valueOf(defaultValue));
    }

    static PropertyDescriptor.Builder choice(final String name, final String description, final Choices<?> choices) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .description(description)
                .required(true)
                .allowableValues(choices.values())
                .defaultValue(choices.values()[0].getValue());
    }

    static long positive(final String typed) {
        final String digits = typed.strip().replaceAll("(?<=\\d)[,_ ](?=\\d{3}(?!\\d))", "");
        if (!digits.matches("0*[1-9]\\d{0,8}")) {
            throw Failure.invalidSetting(
                    Failure.excerpt(typed) + " is not a whole number from 1 to 999999999.", "Write digits only.");
        }
        return Long.parseLong(digits);
    }

    /** Names only: PostgreSQL reads the sign of an offset the other way round. */
    static String zone(final String typed) {
        return ZoneId.getAvailableZoneIds().stream()
                .filter(typed.strip().replace(' ', '_')::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> Failure.invalidSetting(
                        Failure.excerpt(typed) + " is not the name of a time zone.",
                        "Write a name such as UTC or America/New_York."));
    }

    static boolean isSet(final ValidationContext context, final PropertyDescriptor property) {
        final String value = context.getAllProperties().get(property.getName());
        return value != null && !value.isBlank();
    }

    static ValidationResult invalid(final PropertyDescriptor property, final String explanation) {
        return Validation.invalid(property.getName(), explanation);
    }
}
