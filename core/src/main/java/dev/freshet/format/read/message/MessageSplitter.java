package dev.freshet.format.read.message;

import static java.util.Objects.requireNonNull;

import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.Source;
import dev.freshet.format.file.Texts;
import dev.freshet.format.read.InputFormat;
import dev.freshet.format.read.TextFormat;
import dev.freshet.format.read.binary.BinaryReader;
import dev.freshet.format.read.binary.BinaryTable;
import dev.freshet.format.read.binary.RowBinaryTable;
import dev.freshet.format.read.text.RowArranger;
import dev.freshet.format.read.text.TextReader;
import dev.freshet.format.read.text.TextRows;
import dev.freshet.function.cast.EngineText;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.FieldParser;
import dev.freshet.type.Type;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cuts one message into rows. Each message is a file of its own, so its damage cannot reach the next. */
final class MessageSplitter {
    private final @Nullable TextFormat text;
    private final RowBinaryTable.@Nullable Layout binary;
    private final Settings settings;
    private final Cancellation cancellation;
    private final List<Field> fields;
    private final RowArranger.Matches matches;
    private final Type listOfRows;
    private final Row row = Row.binary();

    MessageSplitter(InputFormat format, Settings settings, Cancellation cancellation, List<Field> fields) {
        this.text = format instanceof TextReader reader ? reader.with(settings, cancellation) : null;
        this.binary = rowBinary(format).orElse(null);
        this.settings = settings;
        this.cancellation = cancellation;
        this.fields = fields;
        matches = new RowArranger.Matches(fields);
        listOfRows =
                new Type.Array(new Type.Tuple(fields.stream().map(Field::type).toList(), List.of()));
    }

    static Optional<RowBinaryTable.Layout> rowBinary(InputFormat format) {
        return format instanceof BinaryReader reader && reader.opener() instanceof RowBinaryTable.Layout layout
                ? Optional.of(layout)
                : Optional.empty();
    }

    /** The cells of RowBinary and Values are {@link EngineText}, and those of a text format are its own text. */
    void split(byte[] message, RowArranger.Output output) {
        if (binary != null) {
            splitBinary(binary, message, output);
        } else if (text == null) {
            splitValues(message, output);
        } else {
            boolean isJsonStrings = text.syntax().isJsonStrings();
            RowArranger.read(text, Source.ofMessage(message), fields, matches, (each, cells) -> {
                if (isJsonStrings) {
                    TextRows.recognizeNulls(fields, each, cells);
                }
                output.accept(each, cells);
            });
        }
    }

    private void splitBinary(RowBinaryTable.Layout layout, byte[] message, RowArranger.Output output) {
        BinaryInput input = new BinaryInput(new ByteArrayInputStream(message), 0, message.length, cancellation);
        BinaryTable table = new RowBinaryTable(layout, Source.ofMessage(message), input, fields, settings);
        int[] cells = table.cellsOf(fields, settings);
        for (row.reset(1); table.next(row); row.reset(row.line() + 1)) {
            output.accept(row, cells);
        }
    }

    /** Values are read as data and not as SQL, because whoever can write to a topic must not get to run a query. */
    private void splitValues(byte[] message, RowArranger.Output output) {
        String tuples =
                Texts.values(new ByteArrayInputStream(message), settings).strip();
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
