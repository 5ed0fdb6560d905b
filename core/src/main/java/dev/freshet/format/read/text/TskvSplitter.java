package dev.freshet.format.read.text;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.format.codec.Row;
import dev.freshet.format.read.ColumnMatcher;
import dev.freshet.format.read.RowSplitter;
import dev.freshet.format.read.TextFormat;
import dev.freshet.format.read.TextInput;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter;
import java.util.List;

/** Splits TSKV: fields of {@code name=value}, escaped as in TabSeparated. A bare {@code tskv} is only a mark. */
public final class TskvSplitter implements RowSplitter {
    private static final boolean[] AFTER_NAME = TextInput.stops("=\t\\");

    private final TextInput input;
    private final TabSplitter values;
    private final Row name;

    public TskvSplitter(TextFormat format, TextInput input, List<Field> columns) {
        ColumnMatcher matcher = new ColumnMatcher(columns);
        this.input = input;
        this.name = input.newRow();
        this.values = new TabSplitter(
                input,
                false,
                cell -> {
                    int column = matcher.find(name.text(0));
                    return column != ColumnMatcher.NONE
                            && ValuePrinter.isComposite(columns.get(column).type())
                            && !(columns.get(column).type() instanceof Type.Json);
                },
                null);
    }

    @Override
    public boolean next(Row row) {
        if (input.peek() == TextInput.END) {
            return false;
        }
        row.reset(input.line());
        do {
            String key = readName();
            if (input.accept('=')) {
                row.keys().add(key);
                values.cell(row);
            } else if (!key.isBlank() && !key.equals("tskv")) {
                throw row.failure(INCORRECT_DATA, "Expected name=value, but found " + Quoting.excerpt(key));
            }
        } while (input.accept('\t'));
        input.acceptLineEnd();
        return true;
    }

    private String readName() {
        name.reset(input.line());
        while (input.copyUntil(AFTER_NAME, name) == '\\') {
            input.read();
            values.escape(name);
        }
        name.endCell(Row.Kind.BARE);
        return name.text(0);
    }
}
