package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;
import static dev.freshet.error.ErrorCode.LIMIT_EXCEEDED;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.data.DataRequest;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.InputRows;
import dev.freshet.format.read.ReadContext;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Plans some files as the one table that a table function gives. The columns are null where they are to be inferred. */
record DataTable(ReadContext context, Transaction transaction, Analyzer analyzer) {
    /** Each file that must be told apart is a branch of the plan. */
    private static final int MAX_NAMED_FILES = 1000;

    private static final Type NAME = new Type.LowCardinality(Types.STRING);

    Plan read(List<Source> sources, String format, @Nullable List<Field> columns) {
        if (columns != null) {
            return sources.isEmpty()
                    ? Plans.constants(columns, List.of())
                    : rows(sources, format, columns).withTypeDefaults(columns);
        }
        if (sources.isEmpty()) {
            throw new QueryException(
                    CANNOT_EXTRACT_TABLE_STRUCTURE,
                    "No file matches, so there are no columns to infer. Give the structure");
        }
        return Formats.reader(format, sources).infer(sources, context, transaction);
    }

    /** The rows with those columns of an INSERT's table that the files have. */
    Plan forInsert(List<Source> sources, String format, List<Field> table) {
        return sources.isEmpty()
                ? Plans.constants(table, List.of())
                : rows(sources, format, table).withNullForMissing(table);
    }

    private InputRows rows(List<Source> sources, String format, List<Field> columns) {
        return Formats.reader(format, sources)
                .receive(sources, columns, context)
                .rows(transaction, analyzer);
    }

    /** The rows, and after their own columns the path and the name of each one's file. */
    Plan withFileNames(List<Source> sources, DataRequest request, @Nullable List<Field> given) {
        if (sources.size() > MAX_NAMED_FILES) {
            throw new QueryException(
                    LIMIT_EXCEEDED, "_file and _path can tell at most " + MAX_NAMED_FILES + " files apart");
        }
        if (sources.size() <= 1) {
            return named(
                    read(sources, request.format(), given), sources.isEmpty() ? "" : path(sources.get(0), request));
        }
        List<Field> columns = given != null ? given : Plans.fields(read(sources, request.format(), null));
        List<Plan> files = sources.stream()
                .map(source -> named(read(List.of(source), request.format(), columns), path(source, request)))
                .toList();
        List<Column> all = files.get(0).columns().stream()
                .map(column -> new Column(column.name(), column.type()))
                .toList();
        return Plans.union(
                all, files.stream().map(file -> Plans.rename(file, all)).toList());
    }

    private static String path(Source source, DataRequest request) {
        if (request.origin() instanceof DataRequest.Local) {
            return String.valueOf(source.path());
        }
        // As in ClickHouse, a URL's path starts with a slash, and an object's with its bucket.
        return source.name()
                .replaceFirst(request.origin() instanceof DataRequest.Web ? "^\\w+://[^/]*" : "^\\w+://", "");
    }

    private static Plan named(Plan rows, String path) {
        List<String> values = List.of(path, path.substring(path.lastIndexOf('/') + 1));
        Map<Column, Expression> more = new LinkedHashMap<>();
        for (int i = 0; i < values.size(); i++) {
            more.put(new Column(DataRequest.FILE_COLUMNS.get(i), NAME), new Expression.Literal(NAME, values.get(i)));
        }
        return Plans.extend(rows, more);
    }
}
