package dev.freshet.format.read.binary;

import static dev.freshet.error.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;

import dev.freshet.analyze.ColumnDefaults;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.NumberDecoders;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.ColumnMatcher;
import dev.freshet.format.read.InputFormat;
import dev.freshet.format.read.InputRows;
import dev.freshet.format.read.ReadContext;
import dev.freshet.format.read.ReceivedRows;
import dev.freshet.format.read.StagedRows;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.type.Field;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** An input format of binary values, such as RowBinary or Native. The values are staged in the types that they come in, and converted by DuckDB. */
public record BinaryReader(BinaryTable.Opener opener) implements InputFormat {
    @Override
    public ReceivedRows receive(List<Source> sources, List<Field> wanted, ReadContext context) {
        InputRows rows = rows(sources, wanted, context);
        return (transaction, analyzer) -> rows;
    }

    /** Takes the columns of the first file that declares any. */
    @Override
    public Plan infer(List<Source> sources, ReadContext context, Transaction transaction) {
        List<Field> columns = new ArrayList<>();
        for (int i = 0; i < sources.size() && columns.isEmpty(); i++) {
            read(sources.get(i), List.of(), context, table -> columns.addAll(table.columns()));
        }
        if (columns.isEmpty()) {
            throw new QueryException(
                    CANNOT_EXTRACT_TABLE_STRUCTURE,
                    "The file does not declare its types. Give the columns as the third argument of file()");
        }
        return context.inferred().declared(rows(sources, columns, context), columns);
    }

    private InputRows rows(List<Source> sources, List<Field> wanted, ReadContext context) {
        // Files with the same types share a working copy, which keeps the plan small.
        Map<List<Field>, StagedRows> byTypes = new LinkedHashMap<>();
        try {
            for (Source source : sources) {
                read(source, wanted, context, table -> stage(table, wanted, context, byTypes));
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

    private static void stage(
            BinaryTable table, List<Field> wanted, ReadContext context, Map<List<Field>, StagedRows> byTypes) {
        List<Field> columns = table.columns();
        int[] cells = table.cellsOf(wanted, context.settings());
        List<Field> given = IntStream.range(0, cells.length)
                .mapToObj(i -> cells[i] == ColumnMatcher.NONE
                        ? wanted.get(i)
                        : new Field(wanted.get(i).name(), columns.get(cells[i]).type()))
                .toList();
        StagedRows staged = byTypes.computeIfAbsent(
                given, fields -> new StagedRows(context.scratchFiles().get(), fields, false));
        boolean[] numbers = new boolean[columns.size()];
        IntStream.range(0, numbers.length)
                .forEach(cell ->
                        numbers[cell] = NumberDecoders.cover(columns.get(cell).type()));
        new BinaryRows(cells, numbers).stage(table, staged);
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

    private void read(Source source, List<Field> wanted, ReadContext context, Consumer<BinaryTable> reader) {
        try {
            opener.open(source, wanted, context, reader);
        } catch (IOException failure) {
            throw source.unreadable(failure);
        }
    }
}
