package dev.freshet.format.read.message;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.Row;
import dev.freshet.format.read.FileNotation;
import dev.freshet.format.read.StagedRows;
import dev.freshet.format.read.TextSyntax;
import dev.freshet.function.cast.FieldConversions;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Notation;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Turns the cells of one column of text messages into {@link EngineText}. */
final class MessageField {
    private static final int FLOAT_DIGITS = 20;

    private final Field field;
    private final Type type;
    private final TextSyntax syntax;
    private final FormatSettings.TimeInput times;
    private final boolean takesEmptyText;

    /** A message is too short to settle a notation, so only a setting gives one. */
    private final @Nullable Notation notation;

    /** A plain number with at most this many digits before and after its point fits the type, and needs no parsing. */
    private final int wholeDigits;

    private final int fractionDigits;
    private final boolean signed;

    // Neighbouring messages often share a value, above all a time, which is the dearest to convert.
    private byte[] lastText = new byte[0];
    private byte @Nullable [] lastValue;

    MessageField(Field field, TextSyntax syntax, Settings settings) {
        this.field = field;
        this.type = field.type().base();
        this.syntax = syntax;
        this.times = settings.get(FormatSettings.TIME_INPUT);
        notation = Notation.firstOf(type)
                .flatMap(first -> FileNotation.given(settings, first))
                .orElse(null);
        takesEmptyText = StagedRows.takesEmptyText(field.type());
        signed = !(type instanceof Type.Int integer) || integer.signed();
        if (type instanceof Type.Int integer) {
            wholeDigits = integer.max().toString().length() - 1;
            fractionDigits = 0;
        } else if (type instanceof Type.Decimal decimal) {
            wholeDigits = decimal.precision() - decimal.scale();
            fractionDigits = decimal.scale();
        } else {
            wholeDigits = type instanceof Type.Floating ? FLOAT_DIGITS : 0;
            fractionDigits = wholeDigits;
        }
    }

    /** Adds the cell's value to the current cell of the other row, or returns false if it stands for the default. */
    boolean convert(Row row, int cell, Row to) {
        byte[] bytes = row.bytes();
        int start = row.start(cell);
        int end = row.end(cell);
        boolean unwritten = row.kind(cell) == Row.Kind.EMPTY && syntax == TextSyntax.CSV;
        if (start == end && (!takesEmptyText || unwritten)) {
            return false;
        }
        if (type == Types.STRING || (notation != Notation.DECIMAL_COMMA && isPlainNumber(bytes, start, end))) {
            to.append(bytes, start, end);
            return true;
        }
        if (start == end || !Arrays.equals(bytes, start, end, lastText, 0, lastText.length)) {
            lastValue = parse(row, cell);
            lastText = Arrays.copyOfRange(bytes, start, end);
        }
        if (lastValue == null) {
            return false;
        }
        to.append(lastValue, 0, lastValue.length);
        return true;
    }

    private boolean isPlainNumber(byte[] bytes, int start, int end) {
        int first = signed && start < end && bytes[start] == '-' ? start + 1 : start;
        int point = afterDigits(bytes, first, end);
        if (point == first || point - first > wholeDigits) {
            return false;
        }
        int fraction = end - point - 1;
        return point == end
                || (bytes[point] == '.'
                        && fraction > 0
                        && fraction <= fractionDigits
                        && afterDigits(bytes, point + 1, end) == end);
    }

    private static int afterDigits(byte[] bytes, int start, int end) {
        int at = start;
        while (at < end && bytes[at] >= '0' && bytes[at] <= '9') {
            at++;
        }
        return at;
    }

    private byte @Nullable [] parse(Row row, int cell) {
        String text = row.text(cell);
        boolean isJsonNumber = syntax.isJson() && row.kind(cell) == Row.Kind.BARE && Types.isNumber(type);
        Notation written = isJsonNumber ? Notation.DECIMAL_POINT : notation;
        try {
            String value = FieldConversions.toEngineText(
                    written == null ? text : written.rewrite(text), type, syntax.isJson(), times);
            return value == null ? null : ByteStrings.bytes(value);
        } catch (QueryException failure) {
            throw new QueryException(
                    failure.code(),
                    "At line %d, column %s: %s"
                            .formatted(row.line(), Quoting.backQuoted(field.name()), failure.reason()));
        }
    }
}
