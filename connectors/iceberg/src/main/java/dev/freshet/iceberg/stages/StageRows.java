package dev.freshet.iceberg.stages;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.external.spark.IcebergSlice;
import dev.freshet.external.spark.SparkPlan;
import dev.freshet.function.primitive.Term;
import dev.freshet.iceberg.client.IcebergRows;
import dev.freshet.iceberg.client.IcebergTable;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A snapshot of an Iceberg table that a cluster wrote for a view, read with the types of the plan that it came from. */
record StageRows(Supplier<IcebergTable> table, long snapshot) implements IcebergRows {
    /** Returns the columns of an Iceberg table that is to hold rows with these columns. */
    static List<Field> fields(List<Column> columns) {
        return IntStream.range(0, columns.size())
                .mapToObj(i ->
                        new Field("c" + i, SparkPlan.held(columns.get(i).type()).orNull()))
                .toList();
    }

    @Override
    public Plan plan(Plan.Scan scan, List<Expression> conditions, Transaction transaction) {
        return typed(scan, (rows, held) -> rows.plan(held, List.of(), transaction));
    }

    @Override
    public Plan remote(Plan.Scan scan, Function<IcebergSlice, String> names) {
        return typed(scan, (rows, held) -> rows.remote(held, names));
    }

    private Plan typed(Plan.Scan scan, BiFunction<IcebergRows, Plan.Scan, Plan> reader) {
        IcebergTable iceberg = table.get();
        Map<String, ColumnDefinition> columns =
                iceberg.columns().stream().collect(Collectors.toMap(ColumnDefinition::name, column -> column));
        Map<Column, String> stored = new LinkedHashMap<>();
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        scan.stored().forEach((column, name) -> {
            ColumnDefinition own = requireNonNull(columns.get(name));
            Column held = new Column(name, own.type());
            stored.put(held, own.storedName());
            outputs.put(column, Expressions.apply("CAST", held, term -> Term.cast(column.type(), "$1")));
        });
        return Plans.project(
                reader.apply(iceberg.rows(snapshot), new Plan.Scan(Plan.Scan.UNVERSIONED, scan.table(), stored)),
                outputs);
    }
}
