package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_WRITE_TO_OSTREAM;
import static dev.freshet.error.ErrorCode.DUPLICATE_COLUMN;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.context.ResultSink;
import dev.freshet.engine.Transaction;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.function.Bytes;
import dev.freshet.function.ParquetConversions;
import dev.freshet.function.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Parquet. DuckDB writes it from the whole plan, so this sink takes no single rows. */
public final class ParquetWriter implements ResultSink {
    private final OutputStream out;

    ParquetWriter(OutputStream out) {
        this.out = out;
    }

    static boolean isFormat(String name) {
        return name.equalsIgnoreCase("Parquet");
    }

    /** The listener is told the number of rows before any byte goes out. */
    public void write(Plan query, Transaction transaction, Path scratch, LongConsumer onCount) {
        // A column is written as text unless one of its values is not, so where that is possible the rows come first.
        List<Column> doubtful = transaction.mayHoldBytes(query);
        Plan plan = doubtful.isEmpty() ? query : transaction.materialize(query);
        List<Column> binary = notText(plan, doubtful, transaction);
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (Column column : plan.columns()) {
            if (!names.add(column.name())) {
                throw new QueryException(
                        DUPLICATE_COLUMN,
                        "Parquet needs distinct names, but gets " + Quoting.backQuoted(column.name()) + " twice");
            }
            UnaryOperator<Term> strings = binary.contains(column)
                    ? Bytes::toBlob
                    : doubtful.contains(column) ? Bytes::toText : UnaryOperator.identity();
            outputs.put(
                    column.copy(), Expressions.apply("CAST", column, term -> ParquetConversions.write(term, strings)));
        }
        onCount.accept(transaction.writeParquet(new Plan.Project(plan, outputs), scratch));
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

    private static List<Column> notText(Plan rows, List<Column> columns, Transaction transaction) {
        return columns.stream()
                .filter(column -> !transaction
                        .rows(new Plan.Limit(
                                Plans.filter(
                                        Plans.select(rows, List.of(column)),
                                        Expressions.apply("holdsNonText", column, ParquetConversions::holdsNonText)),
                                1,
                                0))
                        .isEmpty())
                .toList();
    }

    @Override
    public void start(List<Field> columns) {
        throw unsupported();
    }

    @Override
    public void row(@Nullable Object[] values) {
        throw unsupported();
    }

    @Override
    public void totals(@Nullable Object[] values) {
        throw unsupported();
    }

    @Override
    public void finish() {
        throw unsupported();
    }

    private static QueryException unsupported() {
        return new QueryException(NOT_IMPLEMENTED, "The Parquet format is not supported for this statement");
    }
}
