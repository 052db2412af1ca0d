package io.incremental.nifi.patterns.records;

import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.files.Records;
import io.incremental.nifi.patterns.records.Profile.Sign;
import io.incremental.nifi.sql.ValueType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A first pass over all of a file. A sample would miss the one value in a million that needs another type. */
final class Survey {
    private Survey() {}

    /** What the point or comma in a field's numbers means. */
    enum DecimalSign {
        POINT,
        COMMA,
        /** Nothing shows whether 1.234 is about one or about a thousand. */
        DOUBTFUL
    }

    record Field(String name, @Nullable ValueType declared, Profile profile, DecimalSign sign, boolean always) {
        ValueType newType(final Types types) {
            return declared != null ? declared : sign == DecimalSign.DOUBTFUL ? ValueType.text(0) : profile.type(types);
        }
    }

    static List<Field> of(final Records records, final Consumer<@Nullable Object[]> listener) {
        final List<Profile> profiles = new ArrayList<>();
        final BitSet lacking = new BitSet();
        final AtomicBoolean first = new AtomicBoolean(true);
        records.forEach((values, number) -> {
            listener.accept(values);
            // Earlier records lacked a field that is new in this one.
            if (!first.getAndSet(false) && values.length > profiles.size()) {
                lacking.set(profiles.size(), values.length);
            }
            extend(profiles, values.length, records);
            for (int index = 0; index < profiles.size(); index++) {
                if (!records.has(index)) {
                    lacking.set(index);
                }
            }
            for (int index = 0; index < values.length; index++) {
                final Object value = values[index];
                if (value != null) {
                    profiles.get(index).add(value);
                }
            }
        });
        final List<Records.Field> fields = records.fields();
        extend(profiles, fields.size(), records);
        final boolean points = profiles.stream().anyMatch(profile -> profile.shows(Sign.DECIMAL_POINT))
                && profiles.stream().noneMatch(profile -> profile.shows(Sign.DECIMAL_COMMA));
        return IntStream.range(0, fields.size())
                .mapToObj(index -> new Field(
                        fields.get(index).name(),
                        fields.get(index).type(),
                        profiles.get(index),
                        points || records.format() != Records.Format.SEMICOLONS
                                ? DecimalSign.POINT
                                : sign(profiles.get(index)),
                        !lacking.get(index)))
                .toList();
    }

    private static DecimalSign sign(final Profile profile) {
        if (profile.shows(Sign.DECIMAL_POINT)) {
            return DecimalSign.POINT;
        }
        if (profile.shows(Sign.POINT_OR_GROUP)) {
            return DecimalSign.DOUBTFUL;
        }
        return profile.shows(Sign.DECIMAL_COMMA) ? DecimalSign.COMMA : DecimalSign.POINT;
    }

    private static void extend(final List<Profile> profiles, final int size, final Records records) {
        while (profiles.size() < size) {
            profiles.add(new Profile(records.format()));
        }
    }
}
