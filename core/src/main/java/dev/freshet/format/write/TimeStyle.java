package dev.freshet.format.write;

import dev.freshet.context.FormatSettings.TimeOutput;
import dev.freshet.type.Ranges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import dev.freshet.type.ValuePrinter.Printer;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Applies date_time_output_format. Every text format quotes a time as it does a string, so it is printed as one. */
record TimeStyle(TimeOutput style) {
    /** The format's printer for the type, with times at any depth in this style. */
    Printer printer(Type type, Function<Type, Printer> format) {
        Type shown = style == TimeOutput.SIMPLE ? type : shown(type);
        if (shown.equals(type)) {
            return format.apply(type);
        }
        Printer printer = format.apply(shown);
        UnaryOperator<Object> converter = converter(type);
        return (value, out) -> printer.print(converter.apply(value), out);
    }

    private static Type shown(Type type) {
        return type instanceof Type.Moment ? Types.STRING : Types.mapParts(type, TimeStyle::shown);
    }

    private UnaryOperator<Object> converter(Type given) {
        Type type = given.base() instanceof Type.Mapping map ? map.entries() : given.base();
        if (type instanceof Type.Moment moment) {
            Function<Object, String> utc = ValuePrinter.text(moment.withZone(null));
            return style == TimeOutput.ISO
                    ? value -> utc.apply(value).replace(' ', 'T') + "Z"
                    : value -> Ranges.seconds((Instant) value)
                            .setScale(moment.precision(), RoundingMode.FLOOR)
                            .toPlainString();
        }
        if (type instanceof Type.Array array) {
            UnaryOperator<Object> element = converter(array.element());
            return each(index -> element);
        }
        return type instanceof Type.Tuple tuple
                ? each(tuple.fields().stream().map(this::converter).toList()::get)
                : UnaryOperator.identity();
    }

    private static UnaryOperator<Object> each(IntFunction<UnaryOperator<Object>> converters) {
        return value -> {
            List<@Nullable Object> converted = new ArrayList<>();
            for (Object part : (List<?>) value) {
                converted.add(
                        part == null ? null : converters.apply(converted.size()).apply(part));
            }
            return converted;
        };
    }
}
