package io.incremental.nifi.template;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Syntax;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Something from outside a template. Velocity handles only its placeholder; {@link Binder} puts the content in.
 * The records are public, as members of an interface, which lets Velocity call {@code getAsBoolean} for {@code #if}.
 */
sealed interface Value {
    /** How the template's author wrote it, for messages. */
    String label();

    /** The content, as comparisons and quoted text take it. */
    String raw();

    /** The content as SQL. */
    default String sql(final Syntax syntax) {
        return raw();
    }

    record Text(String label, String raw) implements Value {
        public boolean getAsBoolean() {
            return !raw.isBlank() && !raw.strip().equalsIgnoreCase("false");
        }

        @Override
        public String sql(final Syntax syntax) {
            return syntax.literal(raw);
        }
    }

    record Numeric(String label, BigDecimal number) implements Value {
        @Override
        public String raw() {
            return number.toPlainString();
        }

        /** After a minus, a bare negative number would start a comment. */
        @Override
        public String sql(final Syntax syntax) {
            return number.signum() < 0 ? "(" + raw() + ")" : raw();
        }
    }

    /** A name that is quoted already. A trusted one comes from the processor, not from a parameter. */
    record Name(String label, String raw, boolean trusted) implements Value {}

    record Items(String label, List<Text> items) implements Value {
        public boolean getAsBoolean() {
            return !items.isEmpty();
        }

        @Override
        public String raw() {
            return items.stream().map(Text::raw).collect(Collectors.joining(","));
        }

        @Override
        public String sql(final Syntax syntax) {
            return items.isEmpty()
                    ? "NULL"
                    : items.stream().map(item -> item.sql(syntax)).collect(Collectors.joining(", "));
        }
    }

    record Null(String label) implements Value {
        public boolean getAsBoolean() {
            return false;
        }

        @Override
        public String raw() {
            return "NULL";
        }
    }

    /** False in {@code #if}, and a failure anywhere else. */
    record Absent(String label, Supplier<Failure> failure) implements Value {
        public boolean getAsBoolean() {
            return false;
        }

        @Override
        public String raw() {
            throw failure.get();
        }
    }

    record Stage(StageHeading heading) implements Value {
        @Override
        public String label() {
            return "#stage";
        }

        @Override
        public String raw() {
            throw Failure.invalidTemplate("#stage stands inside quotes or a comment.", "Close them before the #stage.");
        }
    }
}
