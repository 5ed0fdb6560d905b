package dev.freshet.format.read.message;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.collect.Lists;
import dev.freshet.context.Cancellation;
import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.Formats;
import dev.freshet.format.codec.CsvFields;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.TextEncoding;
import dev.freshet.format.read.ColumnMatcher;
import dev.freshet.format.read.InputFormat;
import dev.freshet.format.read.StagedRows;
import dev.freshet.format.read.TextSyntax;
import dev.freshet.format.read.binary.BinaryReader;
import dev.freshet.format.read.text.CsvDelimiter;
import dev.freshet.format.read.text.TextReader;
import dev.freshet.format.read.values.ValuesInput;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of many small messages, on their way through one working file. Their values are converted here and not
 * by DuckDB, so a broken message is known at once, and the plan cannot fail on one.
 */
public final class MessageRows implements AutoCloseable {
    private final boolean isCsv;
    private final List<Field> columns;
    private final List<Field> extras;
    private final Cancellation cancellation;

    /** The columns, but in CSV each part of a tuple is a field of its own. */
    private final List<Field> fields;

    /** There are none if the splitter gives {@link EngineText} already. */
    private final List<MessageField> converters;

    private final MessageSplitter splitter;
    private final StagedRows staged;
    private final Row row = Row.ofMessage();
    private final int[] cells;
    private long rows;

    /** @param extras are further columns, whose values come with a message and go with each of its rows */
    public MessageRows(
            String formatName,
            Settings settings,
            List<Field> columns,
            List<Field> extras,
            Path file,
            Cancellation cancellation) {
        InputFormat format = Formats.reader(formatName);
        this.isCsv = format instanceof TextReader text && text.syntax() == TextSyntax.CSV;
        this.columns = columns;
        this.extras = extras;
        this.cancellation = cancellation;
        fields = isCsv ? CsvFields.of(columns) : columns;
        converters = format instanceof TextReader text
                ? fields.stream()
                        .map(field -> new MessageField(field, text.syntax(), settings))
                        .toList()
                : List.of();
        splitter = new MessageSplitter(format, settings, cancellation, fields);
        cells = new int[fields.size() + extras.size()];
        staged = new StagedRows(file, Lists.concat(fields, extras), true);
    }

    /** Fails on what would otherwise make every message count as broken. */
    public static void check(String formatName, Settings settings, List<Field> columns) {
        InputFormat format = Formats.reader(formatName);
        if (!(format instanceof TextReader
                || format instanceof ValuesInput.Reader
                || MessageSplitter.rowBinary(format).isPresent())) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "Messages in the format " + formatName + " are not supported. Use a text format or RowBinary");
        }
        if (format instanceof TextReader text && text.syntax().onlyColumn().isPresent() && columns.size() != 1) {
            throw new QueryException(BAD_ARGUMENTS, "The format " + formatName + " needs a table of one column");
        }
        if (FormatSettings.allowsErrors(settings)) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "input_format_allow_errors_num and _ratio are not supported for messages, which are skipped whole");
        }
        CsvDelimiter.given(settings.get(FormatSettings.CSV_DELIMITER));
    }

    /** Whether messages need not be text. */
    public static boolean takesAnyBytes(String formatName, Settings settings) {
        return Formats.reader(formatName) instanceof BinaryReader
                || TextEncoding.of(settings).isBinary();
    }

    /**
     * Adds all rows of a message, or else none and returns why.
     *
     * @param extraValues are {@link EngineText}, or null for the type's default
     */
    public Optional<QueryException> add(byte[] message, List<@Nullable String> extraValues) {
        long before = rows;
        staged.mark();
        try {
            splitter.split(message, (given, places) -> {
                row.reset(1);
                for (int i = 0; i < places.length; i++) {
                    endCell(i, places[i] != ColumnMatcher.NONE && convert(given, places[i], i));
                }
                endRow(extraValues);
            });
            return Optional.empty();
        } catch (QueryException failure) {
            cancellation.check();
            staged.returnToMark();
            rows = before;
            return Optional.of(failure);
        }
    }

    /** Adds a row in which all but the extras have their defaults. */
    public void addDefaults(List<@Nullable String> extraValues) {
        staged.mark();
        row.reset(1);
        Arrays.fill(cells, ColumnMatcher.NONE);
        endRow(extraValues);
    }

    private boolean convert(Row given, int cell, int field) {
        if (given.kind(cell) == Row.Kind.NULL) {
            return false;
        }
        if (!converters.isEmpty()) {
            return converters.get(field).convert(given, cell, row);
        }
        row.append(given.bytes(), given.start(cell), given.end(cell));
        return given.kind(cell) != Row.Kind.EMPTY;
    }

    private void endCell(int field, boolean isGiven) {
        cells[field] = isGiven ? row.size() : ColumnMatcher.NONE;
        if (isGiven) {
            row.endCell(Row.Kind.QUOTED);
        }
    }

    private void endRow(List<@Nullable String> extraValues) {
        for (int i = 0; i < extras.size(); i++) {
            String value = extraValues.get(i);
            if (value != null) {
                byte[] bytes = ByteStrings.bytes(value);
                row.append(bytes, 0, bytes.length);
            }
            endCell(fields.size() + i, value != null);
        }
        staged.add(row, cells, "");
        rows++;
    }

    public long size() {
        return rows;
    }

    /** The columns and then the extras, in the order of the messages. The plan reads the file. */
    public Plan finish() {
        Plan scan = staged.finish();
        Iterator<Integer> next = IntStream.range(0, cells.length).iterator();
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (Field column : Lists.concat(columns, extras)) {
            Type type = column.type();
            outputs.put(
                    new Column(column.name(), type),
                    isCsv ? CsvFields.assemble(type, part -> value(next.next(), part)) : value(next.next(), type));
        }
        return Plans.project(scan, outputs);
    }

    private Expression value(int field, Type type) {
        return staged.isGiven(field) ? staged.engineValue(field) : Expressions.defaultOf(type);
    }

    @Override
    public void close() {
        staged.close();
    }
}
