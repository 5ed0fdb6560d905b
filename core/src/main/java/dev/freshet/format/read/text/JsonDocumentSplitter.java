package dev.freshet.format.read.text;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.Row;
import dev.freshet.format.read.ColumnMatcher;
import dev.freshet.format.read.HeaderColumns;
import dev.freshet.format.read.RowSplitter;
import dev.freshet.format.read.TextFormat;
import dev.freshet.format.read.TextInput;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits the formats that are one JSON value as a whole. Every row that it gives has keys. */
public final class JsonDocumentSplitter implements RowSplitter {
    public enum Shape implements RowSplitter.Factory {
        DOCUMENT,
        COMPACT_DOCUMENT,
        NAMED_ROWS,
        COLUMNS,
        COMPACT_COLUMNS,
        COLUMNS_DOCUMENT;

        @Override
        public RowSplitter open(TextFormat format, TextInput input, List<Field> columns) {
            return this == DOCUMENT && !isDocument(input, columns)
                    ? new JsonSplitter(format, input, columns)
                    : new JsonDocumentSplitter(this, format, input, columns);
        }
    }

    /** Matches the start of a document. A tool that sorts the keys may have put the count or the statistics before the data. */
    private static final Pattern FIRST_KEY = Pattern.compile(
            "(?s)\\s*+\\{\\s*+\"(?=(\\w++))(?:meta|(?:(?:rows\\w*+|statistics|totals)\".*?\")?data)\"\\s*+:\\s*+\\[");

    private final Shape shape;
    private final JsonScanner scanner;
    private final List<Field> wanted;
    private final List<Field> declared = new ArrayList<>();
    private final List<String> names;
    private final @Nullable JsonColumns columns;
    private boolean first = true;
    private boolean ended;

    private JsonDocumentSplitter(Shape shape, TextFormat format, TextInput input, List<Field> wanted) {
        this.shape = shape;
        this.scanner = new JsonScanner(input);
        this.wanted = wanted;
        ended = scanner.peek() == TextInput.END;
        if (!ended && hasEnvelope()) {
            readUntilData(format.settings());
        }
        names = (declared.isEmpty() ? wanted : declared)
                .stream().map(Field::name).toList();
        if (!ended && (shape == Shape.COLUMNS || shape == Shape.COMPACT_COLUMNS || shape == Shape.COLUMNS_DOCUMENT)) {
            columns = new JsonColumns(scanner, input.newRow(), format.cancellation());
            columns.read(shape == Shape.COMPACT_COLUMNS ? '[' : '{', this::nameAt);
            readEnding();
        } else {
            columns = null;
            if (!ended) {
                scanner.expect(shape == Shape.NAMED_ROWS ? '{' : '[');
            }
        }
    }

    /** As in ClickHouse, data in the format JSON may also be plain JSONEachRow. */
    private static boolean isDocument(TextInput input, List<Field> wanted) {
        Matcher start = FIRST_KEY.matcher(input.ahead());
        return start.lookingAt()
                && (start.group(1).equals("meta")
                        || wanted.stream().noneMatch(column -> column.name().equals(start.group(1))));
    }

    @Override
    public List<Field> declared() {
        return declared;
    }

    @Override
    public boolean next(Row row) {
        if (columns != null) {
            return columns.next(row);
        }
        if (!ended && !scanner.hasItem(shape == Shape.NAMED_ROWS ? '}' : ']', first)) {
            readEnding();
        }
        if (ended) {
            return false;
        }
        first = false;
        if (shape == Shape.NAMED_ROWS) {
            scanner.key();
        }
        scanner.row(row, shape == Shape.COMPACT_DOCUMENT ? '[' : '{');
        if (shape == Shape.COMPACT_DOCUMENT) {
            if (!names.isEmpty() && row.size() != names.size()) {
                throw row.failure(
                        CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                        "Expected %d fields, but found %d in %s".formatted(names.size(), row.size(), row.excerpt()));
            }
            for (int cell = 0; cell < row.size(); cell++) {
                row.keys().add(nameAt(cell));
            }
        }
        return true;
    }

    private String nameAt(int cell) {
        if (!names.isEmpty() && cell >= names.size()) {
            throw scanner.failure(INCORRECT_DATA, "Expected " + names.size() + " columns, but found more");
        }
        return names.isEmpty() ? RowArranger.nameAt(cell) : names.get(cell);
    }

    private boolean hasEnvelope() {
        return shape == Shape.DOCUMENT || shape == Shape.COMPACT_DOCUMENT || shape == Shape.COLUMNS_DOCUMENT;
    }

    private void readUntilData(Settings settings) {
        scanner.expect('{');
        for (boolean start = true; scanner.hasItem('}', start); start = false) {
            String key = scanner.key();
            if (key.equals("data")) {
                return;
            }
            if (key.equals("meta")) {
                readMeta(settings.get(FormatSettings.JSON_VALIDATE_TYPES));
            } else {
                scanner.value();
            }
        }
        throw scanner.failure(INCORRECT_DATA, "The JSON object has no key \"data\"");
    }

    private void readMeta(boolean validates) {
        ColumnMatcher matcher = new ColumnMatcher(wanted);
        Row entry = new Row("", true);
        long bytes = 0;
        scanner.expect('[');
        for (boolean start = true; scanner.hasItem(']', start); start = false) {
            scanner.row(entry, '{');
            bytes += entry.length();
            if (!entry.keys().containsAll(List.of("name", "type"))) {
                throw scanner.failure(INCORRECT_DATA, "Each entry of \"meta\" needs a name and a type");
            }
            if (declared.size() == Row.MAX_CELLS || bytes > Row.MAX_BYTES) {
                throw scanner.failure(
                        INCORRECT_DATA,
                        "\"meta\" is larger than the limit of " + Row.MAX_CELLS + " columns and 16 MiB");
            }
            String name = entry.text(entry.keys().indexOf("name"));
            int column = matcher.find(name);
            try {
                boolean needed = wanted.isEmpty() || (validates && column != ColumnMatcher.NONE);
                Type type = needed ? HeaderColumns.type(entry.text(entry.keys().indexOf("type"))) : Types.NOTHING;
                if (needed && column != ColumnMatcher.NONE) {
                    HeaderColumns.requireType(wanted.get(column), type);
                }
                declared.add(new Field(name, type));
            } catch (QueryException failure) {
                throw scanner.failure(failure.code(), failure.reason());
            }
        }
    }

    private void readEnding() {
        while (hasEnvelope() && scanner.hasItem('}', false)) {
            String key = scanner.key();
            // ClickHouse ends a result that failed half way with this key.
            if (key.equals("exception")) {
                throw scanner.failure(INCORRECT_DATA, "The key \"exception\" says that the rows are incomplete");
            }
            // Arrays have been taken by position already, which a late "meta" might contradict.
            if (key.equals("data") || (key.equals("meta") && shape == Shape.COMPACT_DOCUMENT)) {
                throw scanner.failure(INCORRECT_DATA, "The key \"" + key + "\" cannot follow \"data\"");
            }
            scanner.value();
        }
        scanner.expectEnd();
        ended = true;
    }
}
