package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/** PARTITION BY as Iceberg's transforms. */
final class Partitioning {
    private Partitioning() {}

    static PartitionSpec spec(Schema schema, @Nullable Expr partitionBy) {
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
        List<Expr> keys = partitionBy instanceof Expr.Call tuple && tuple.name().equals("tuple")
                ? tuple.arguments()
                : Stream.ofNullable(partitionBy).toList();
        for (Expr key : keys) {
            try {
                add(spec, key);
                spec.build();
            } catch (IllegalArgumentException | ValidationException misfit) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        key.position(),
                        "Iceberg cannot partition by %s: %s".formatted(SqlText.of(key), misfit.getMessage()));
            }
        }
        return spec.build();
    }

    private static void add(PartitionSpec.Builder spec, Expr key) {
        if (!(key instanceof Expr.Call call)) {
            spec.identity(column(key));
            return;
        }
        List<Expr> arguments = call.arguments();
        switch (call.name() + "/" + arguments.size()) {
            case "identity/1" -> spec.identity(column(arguments.get(0)));
            case "toYearNumSinceEpoch/1", "toYear/1", "toStartOfYear/1" -> spec.year(column(arguments.get(0)));
            case "toMonthNumSinceEpoch/1", "toYYYYMM/1", "toStartOfMonth/1" -> spec.month(column(arguments.get(0)));
            case "toRelativeDayNum/1", "toDate/1", "toYYYYMMDD/1", "toStartOfDay/1" ->
                spec.day(column(arguments.get(0)));
            case "toRelativeHourNum/1", "toStartOfHour/1" -> spec.hour(column(arguments.get(0)));
            case "icebergBucket/2" -> spec.bucket(column(arguments.get(1)), number(arguments.get(0)));
            case "icebergTruncate/2" -> spec.truncate(column(arguments.get(1)), number(arguments.get(0)));
            default ->
                throw new IllegalArgumentException(
                        "it has columns, their years, months, days and hours, icebergBucket(n, column) and icebergTruncate(n, column)");
        }
    }

    private static String column(Expr argument) {
        if (argument instanceof Expr.Identifier name) {
            return String.join(".", name.parts());
        }
        throw new IllegalArgumentException("a column is needed in place of " + SqlText.of(argument));
    }

    private static int number(Expr argument) {
        return Integer.parseInt(SqlText.of(argument));
    }
}
