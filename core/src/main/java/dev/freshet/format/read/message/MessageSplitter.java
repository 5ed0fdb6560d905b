package dev.freshet.format.read.message;

import static java.util.Objects.requireNonNull;

import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.Source;
import dev.freshet.format.file.Texts;
import dev.freshet.format.read.HeaderColumns;
import dev.freshet.format.read.InputFormat;
import dev.freshet.format.read.TextFormat;
import dev.freshet.format.read.binary.BinaryTable;
import dev.freshet.format.read.binary.RowBinaryTable;
import dev.freshet.format.read.text.RowArranger;
import dev.freshet.format.read.text.TextRows;
import dev.freshet.function.cast.EngineText;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.FieldParser;
import dev.freshet.type.Type;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Cuts one message into rows. Each message is a file of its own, so its damage cannot reach the next. */
final class MessageSplitter {
    private final InputFormat format;
    private final TextFormat text;
    private final List<Field> fields;
    private final RowArranger.Matches matches;
    private final Type listOfRows;
    private final Row row = Row.binary();

    MessageSplitter(InputFormat format, Settings settings, Cancellation cancellation, List<Field> fields) {
        this.format = format;
        this.text = TextFormat.of(format, settings, cancellation);
        this.fields = fields;
        matches = new RowArranger.Matches(fields);
        listOfRows =
                new Type.Array(new Type.Tuple(fields.stream().map(Field::type).toList(), List.of()));
    }

    /** Whether the cells are {@link EngineText} already, or else the format's own text. */
    boolean converts() {
        return format.syntax().isBinary() || format.syntax() == InputFormat.Syntax.VALUES;
    }

    void split(byte[] message, RowArranger.Output output) {
        if (format.syntax().isBinary()) {
            splitBinary(message, output);
        } else if (format.syntax() == InputFormat.Syntax.VALUES) {
            splitValues(message, output);
        } else {
            RowArranger.read(text, Source.ofMessage(message), fields, matches, (each, cells) -> {
                if (format.syntax().isJsonStrings()) {
                    TextRows.recognizeNulls(fields, each, cells);
                }
                output.accept(each, cells);
            });
        }
    }

    private void splitBinary(byte[] message, RowArranger.Output output) {
        BinaryInput input = new BinaryInput(new ByteArrayInputStream(message), 0, message.length, text.cancellation());
        BinaryTable table = new RowBinaryTable(format, Source.ofMessage(message), input, fields, text.settings());
        int[] cells = HeaderColumns.places(
                table.columns().stream().map(Field::name).toList(),
                fields,
                text.settings().get(QuerySettings.SKIP_UNKNOWN_FIELDS));
        for (row.reset(1); table.next(row); row.reset(row.line() + 1)) {
            output.accept(row, cells);
        }
    }

    /** Read as data and not as SQL: whoever can write to a topic must not get to run a query. */
    private void splitValues(byte[] message, RowArranger.Output output) {
        String tuples =
                Texts.values(new ByteArrayInputStream(message), text.settings()).strip();
        String list = "[" + (tuples.endsWith(";") ? tuples.substring(0, tuples.length() - 1) : tuples) + "]";
        int[] cells = IntStream.range(0, fields.size()).toArray();
        for (Object tuple : (List<?>) requireNonNull(FieldParser.parse(listOfRows, list))) {
            row.reset(1);
            for (int i = 0; i < cells.length; i++) {
                String value = EngineText.of(fields.get(i).type().base(), ((List<?>) tuple).get(i));
                byte[] bytes = ByteStrings.bytes(Objects.requireNonNullElse(value, ""));
                row.append(bytes, 0, bytes.length);
                row.endCell(value == null ? Row.Kind.NULL : Row.Kind.QUOTED);
            }
            output.accept(row, cells);
        }
    }
}
