package dev.freshet.format.write;

import static dev.freshet.error.ErrorCode.CANNOT_WRITE_TO_OSTREAM;
import static dev.freshet.error.ErrorCode.DUPLICATE_COLUMN;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.block.Block;
import dev.freshet.context.ResultSink;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.ParquetConversions;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Types;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/** Parquet. DuckDB writes it from the whole plan, so this sink takes no single rows. */
public final class ParquetWriter implements ResultSink {
    private final OutputStream out;

    public ParquetWriter(OutputStream out) {
        this.out = out;
    }

    public static boolean isFormat(String name) {
        return name.equalsIgnoreCase("Parquet");
    }

    /** The listener is told the number of rows before any byte goes out. */
    public void write(Plan query, Transaction transaction, Path scratch, LongConsumer onCount) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (Column column : query.columns()) {
            if (!names.add(column.name())) {
                throw new QueryException(
                        DUPLICATE_COLUMN,
                        "Parquet needs distinct names, but gets " + Quoting.backQuoted(column.name()) + " twice");
            }
        }
        onCount.accept(transaction
                .writeParquetOfText(converted(query, column -> UnaryOperator.identity()), scratch)
                .orElseGet(() -> writeAnyBytes(query, transaction, scratch)));
        try {
            Files.copy(scratch, out);
            out.flush();
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_WRITE_TO_OSTREAM,
                    "The result could not be written: " + FileErrors.describe(failure),
                    failure);
        }
    }

    /** A column is written as text unless one of its values is not, so the rows are looked at first. */
    private static long writeAnyBytes(Plan query, Transaction transaction, Path file) {
        Plan rows = transaction.materialize(query);
        return transaction.writeParquet(
                converted(rows, column -> holdsNonText(rows, column, transaction) ? Bytes::toBlob : Bytes::toText),
                file);
    }

    private static boolean holdsNonText(Plan rows, Column column, Transaction transaction) {
        if (!Types.holdsStrings(column.type())) {
            return false;
        }
        Expression test = Expressions.apply("holdsNonText", column, ParquetConversions::holdsNonText);
        Plan found = Plans.filter(Plans.select(rows, List.of(column)), test);
        return !transaction.rows(new Plan.Limit(found, 1, 0)).isEmpty();
    }

    private static Plan converted(Plan rows, Function<Column, UnaryOperator<Term>> strings) {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        rows.columns()
                .forEach(column -> outputs.put(
                        column.copy(),
                        Expressions.apply(
                                "CAST", column, term -> ParquetConversions.write(term, strings.apply(column)))));
        return new Plan.Project(rows, outputs);
    }

    @Override
    public void start(List<Field> columns) {
        throw unsupported();
    }

    @Override
    public void write(Block rows) {
        throw unsupported();
    }

    private static QueryException unsupported() {
        return new QueryException(NOT_IMPLEMENTED, "The Parquet format is not supported for this statement");
    }
}
