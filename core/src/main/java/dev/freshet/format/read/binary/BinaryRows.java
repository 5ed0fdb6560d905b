package dev.freshet.format.read.binary;

import static dev.freshet.error.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;

import dev.freshet.analyze.ColumnDefaults;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.codec.Header;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.FileNames;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.ColumnMatcher;
import dev.freshet.format.read.HeaderColumns;
import dev.freshet.format.read.InputFormat;
import dev.freshet.format.read.InputRows;
import dev.freshet.format.read.StagedRows;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.type.Field;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Plans the rows of RowBinary and Native data. They are staged in the types that they come in, and converted by DuckDB. */
public final class BinaryRows {
    private final InputFormat format;
    private final Settings settings;
    private final Cancellation cancellation;
    private final Supplier<Path> scratchFiles;

    public BinaryRows(InputFormat format, Settings settings, Cancellation cancellation, Supplier<Path> scratchFiles) {
        this.format = format;
        this.settings = settings;
        this.cancellation = cancellation;
        this.scratchFiles = scratchFiles;
    }

    /** The columns that the first file with any declares. */
    public List<Field> columns(List<Source> sources) {
        List<Field> columns = new ArrayList<>();
        if (format.syntax() == InputFormat.Syntax.NATIVE || format.header() == Header.NAMES_AND_TYPES) {
            for (int i = 0; i < sources.size() && columns.isEmpty(); i++) {
                read(sources.get(i), List.of(), table -> columns.addAll(table.columns()));
            }
        }
        if (columns.isEmpty()) {
            throw new QueryException(
                    CANNOT_EXTRACT_TABLE_STRUCTURE,
                    "The file does not declare its types. Give the columns as the third argument of file()");
        }
        return columns;
    }

    public InputRows rows(List<Source> sources, List<Field> wanted) {
        // Files with the same types share a working copy, which keeps the plan small.
        Map<List<Field>, StagedRows> byTypes = new LinkedHashMap<>();
        try {
            for (Source source : sources) {
                read(source, wanted, table -> stage(table, wanted, byTypes));
            }
            return InputRows.union(
                    byTypes.values().stream()
                            .map(staged -> converted(staged, wanted))
                            .toList(),
                    wanted);
        } finally {
            byTypes.values().forEach(StagedRows::close);
        }
    }

    private void stage(BinaryTable table, List<Field> wanted, Map<List<Field>, StagedRows> byTypes) {
        List<Field> columns = table.columns();
        int[] cells = HeaderColumns.places(
                columns.stream().map(Field::name).toList(), wanted, settings.get(QuerySettings.SKIP_UNKNOWN_FIELDS));
        List<Field> given = IntStream.range(0, cells.length)
                .mapToObj(i -> cells[i] == ColumnMatcher.NONE
                        ? wanted.get(i)
                        : new Field(wanted.get(i).name(), columns.get(cells[i]).type()))
                .toList();
        StagedRows staged = byTypes.computeIfAbsent(given, fields -> new StagedRows(scratchFiles.get(), fields, false));
        Row row = Row.binary();
        while (table.next(row)) {
            staged.add(row, cells, "");
            row.reset(row.line() + 1);
        }
    }

    private static InputRows converted(StagedRows staged, List<Field> wanted) {
        Map<String, Expression> values = new LinkedHashMap<>();
        Map<String, Expression> missing = new HashMap<>();
        for (int i = 0; i < wanted.size(); i++) {
            if (!staged.isGiven(i)) {
                continue;
            }
            Field column = wanted.get(i);
            Expression value = staged.engineValue(i);
            // The decoders have checked the values against their own type.
            Expression converted = value.type().equals(column.type()) ? value : InputRows.converted(value, column);
            values.put(column.name(), ColumnDefaults.forStorage(converted, column.type()));
            Expression absent = staged.isMissing(i, column.type().isNullable());
            if (!absent.equals(Expressions.FALSE)) {
                missing.put(column.name(), absent);
            }
        }
        return new InputRows(staged.finish(), values, missing);
    }

    private void read(Source source, List<Field> wanted, Consumer<BinaryTable> reader) {
        try {
            if (format.syntax() == InputFormat.Syntax.NATIVE) {
                try (FileChannel file = FileChannel.open(seekable(source))) {
                    reader.accept(new NativeTable(source, file, cancellation));
                }
            } else {
                try (InputStream stream = source.openBinary()) {
                    reader.accept(new RowBinaryTable(
                            format,
                            source,
                            new BinaryInput(stream, 0, BinaryInput.BUFFER_BYTES, cancellation),
                            wanted,
                            settings));
                }
            }
        } catch (IOException failure) {
            throw source.unreadable(failure);
        }
    }

    private Path seekable(Source source) throws IOException {
        Path path = source.path();
        if (path != null && !FileNames.isGzip(source.name())) {
            return path;
        }
        Path copy = scratchFiles.get();
        try (InputStream stream = source.openBinary();
                OutputStream out = Files.newOutputStream(copy)) {
            byte[] buffer = new byte[BinaryInput.BUFFER_BYTES];
            for (int count = stream.read(buffer); count >= 0; count = stream.read(buffer)) {
                cancellation.check();
                out.write(buffer, 0, count);
            }
        }
        return copy;
    }
}
