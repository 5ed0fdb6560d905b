package dev.freshet.format.read.binary;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;
import static dev.freshet.error.ErrorCode.TIMEOUT_EXCEEDED;
import static java.util.Objects.requireNonNull;

import dev.freshet.context.FormatSettings;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.ColumnMatcher;
import dev.freshet.format.read.InputFormat;
import dev.freshet.format.read.InputRows;
import dev.freshet.format.read.ReadContext;
import dev.freshet.format.read.ReceivedRows;
import dev.freshet.function.cast.ParquetConversions;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Plans the rows of Parquet files, which may differ in their columns. */
public final class ParquetRows {
    public record Reader() implements InputFormat {
        @Override
        public ReceivedRows receive(List<Source> sources, List<Field> wanted, ReadContext context) {
            Map<Source, Path> files = files(sources, context);
            boolean skipsUnknown = context.settings().get(FormatSettings.SKIP_UNKNOWN_FIELDS);
            return (transaction, analyzer) -> new ParquetRows(files, transaction).rows(wanted, skipsUnknown);
        }

        @Override
        public Plan infer(List<Source> sources, ReadContext context, Transaction transaction) {
            ParquetRows rows = new ParquetRows(files(sources, context), transaction);
            List<Field> columns = rows.columns();
            return context.inferred().declared(rows.rows(columns, true), columns);
        }

        private static Map<Source, Path> files(List<Source> sources, ReadContext context) {
            Map<Source, Path> files = new LinkedHashMap<>();
            for (Source source : sources) {
                try {
                    files.put(source, context.seekableWithSchema(source, "Parquet"));
                } catch (IOException failure) {
                    throw source.unreadable(failure);
                }
            }
            return files;
        }
    }

    private final Map<Source, Path> files;
    private final Map<List<ParquetNode>, List<Source>> bySchema = new LinkedHashMap<>();

    /** @param files has the place of each source's uncompressed bytes */
    private ParquetRows(Map<Source, Path> files, Transaction transaction) {
        this.files = files;
        files.forEach(
                (source, path) -> bySchema.computeIfAbsent(schema(source, path, transaction), key -> new ArrayList<>())
                        .add(source));
    }

    private static List<ParquetNode> schema(Source source, Path path, Transaction transaction) {
        Map<Column, String> stored = new LinkedHashMap<>();
        ParquetNode.PROPERTIES.forEach(name -> stored.put(new Column(name, Types.STRING.orNull()), name));
        stored.put(new Column("children", Types.INT64.orNull()), "num_children");
        try {
            return ParquetNode.read(transaction
                            .rows(new Plan.FileScan(new FileLayout.ParquetSchema(), List.of(path.toString()), stored))
                            .iterator())
                    .children();
        } catch (QueryException failure) {
            if (Set.of(QUERY_WAS_CANCELLED, TIMEOUT_EXCEEDED, MEMORY_LIMIT_EXCEEDED)
                    .contains(failure.code())) {
                throw failure;
            }
            throw new QueryException(
                    INCORRECT_DATA, source.title() + " is not Parquet, or is cut short or damaged", failure);
        }
    }

    /** Every column of any file, with a type that holds its values in all of them. */
    private List<Field> columns() {
        Map<String, List<Type>> types = new LinkedHashMap<>();
        bySchema.keySet()
                .forEach(schema -> schema.forEach(node -> types.computeIfAbsent(node.name(), key -> new ArrayList<>())
                        .add(node.type())));
        return types.entrySet().stream()
                .map(column -> new Field(
                        column.getKey(),
                        Supertypes.lossless(column.getValue())
                                .orElseGet(() -> Supertypes.of(column.getValue()))
                                .orNullIf(column.getValue().size() < bySchema.size())))
                .toList();
    }

    private InputRows rows(List<Field> wanted, boolean skipsUnknown) {
        return InputRows.union(
                bySchema.entrySet().stream()
                        .map(group -> rows(group.getKey(), group.getValue(), wanted, skipsUnknown))
                        .toList(),
                wanted);
    }

    private InputRows rows(List<ParquetNode> schema, List<Source> sources, List<Field> wanted, boolean skipsUnknown) {
        ColumnMatcher matcher = new ColumnMatcher(wanted);
        List<String> names = schema.stream().map(ParquetNode::name).toList();
        List<String> unknown = names.stream()
                .filter(name -> matcher.find(name) == ColumnMatcher.NONE)
                .toList();
        if (!unknown.isEmpty() && (!skipsUnknown || unknown.equals(names))) {
            throw new QueryException(
                    INCORRECT_DATA,
                    "%s has the column %s, which matches none of the columns %s"
                            .formatted(sources.get(0).title(), Quoting.backQuoted(unknown.get(0)), matcher.describe()));
        }
        int[] places = matcher.places(names);
        Map<Column, String> stored = new LinkedHashMap<>();
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        List<Field> given = new ArrayList<>();
        for (int i = 0; i < places.length; i++) {
            if (places[i] != ColumnMatcher.NONE) {
                ParquetNode node = schema.get(places[i]);
                Column column = new Column(node.name(), node.type());
                stored.put(column, engineName(names, places[i]));
                Expression value =
                        InputRows.converted(Expressions.apply("CAST", column, ParquetConversions::read), wanted.get(i));
                outputs.put(new Column(node.name(), value.type()), value);
                given.add(wanted.get(i));
            }
        }
        List<String> paths = sources.stream()
                .map(source -> requireNonNull(files.get(source)).toString())
                .toList();
        return InputRows.byPosition(
                Plans.project(new Plan.FileScan(new FileLayout.Parquet(), paths, stored), outputs), given);
    }

    /** DuckDB's names ignore case, so it would hand out the first of two such columns for both. */
    private static String engineName(List<String> names, int index) {
        String name = names.get(index);
        if (names.subList(0, index).stream().anyMatch(name::equalsIgnoreCase)) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "Parquet columns whose names differ only in case are not supported: " + Quoting.backQuoted(name));
        }
        return name;
    }
}
