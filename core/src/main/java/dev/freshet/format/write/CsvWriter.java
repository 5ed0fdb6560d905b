package dev.freshet.format.write;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.context.FormatSettings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.CsvFields;
import dev.freshet.format.codec.Header;
import dev.freshet.type.Field;
import dev.freshet.type.JsonValues;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.List;
import java.util.function.Function;

/** CSV. Everything but numbers is quoted, and each field of a tuple is a column of its own. */
public final class CsvWriter extends DelimitedWriter {
    private static final String NULL = "\\N";

    public CsvWriter(TextOutput output, Header header) {
        this(output, header, output.settings().get(FormatSettings.CSV_DELIMITER));
    }

    private CsvWriter(TextOutput output, Header header, String delimiter) {
        super(output, header, new Punctuation("", delimiter, "\n", NULL, true), type -> printer(type, delimiter));
        if (delimiter.length() != 1) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "Setting %s must be one character, not %s"
                            .formatted(FormatSettings.CSV_DELIMITER.name(), Quoting.string(delimiter)));
        }
    }

    private static Printer printer(Type type, String delimiter) {
        if (type.base() instanceof Type.Tuple tuple) {
            List<Printer> fields = tuple.fields().stream()
                    .map(field -> printer(field, delimiter))
                    .toList();
            return (value, out) -> {
                for (int i = 0; i < fields.size(); i++) {
                    fields.get(i).printOr(NULL, ((List<?>) value).get(i), i > 0 ? out.append(delimiter) : out);
                }
            };
        }
        if (Types.isDynamic(type)) {
            return JsonValues.dynamicPrinter(own -> printer(own, delimiter));
        }
        if (ValuePrinter.isText(type) || ValuePrinter.isComposite(type)) {
            Function<Object, String> text = ValuePrinter.text(type);
            return (value, out) -> out.append('"')
                    .append(text.apply(value).replace("\"", "\"\""))
                    .append('"');
        }
        Printer plain = ValuePrinter.plainPrinter(type);
        return ValuePrinter.isBare(type) ? plain : plain.between('"');
    }

    @Override
    List<Field> headings(List<Field> columns) {
        return CsvFields.of(columns);
    }
}
