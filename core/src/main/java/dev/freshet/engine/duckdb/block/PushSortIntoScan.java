package dev.freshet.engine.duckdb.block;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.plan.WindowCall;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Has the {@link BlockScan} number an INSERT's rows and put them in order, if they are one block and the keys were read as numbers.
 * DuckDB's window and sort would take longer than the rest of the INSERT.
 */
public final class PushSortIntoScan {
    private PushSortIntoScan() {}

    /** Gives a plan with the same rows in the same order. This changes only a sort that ends with the rows' numbers, above projections of one block. */
    public static Plan apply(Plan plan) {
        if (!(plan instanceof Plan.Sort sort)
                || sort.keys().stream().anyMatch(key -> key.descending() || key.nullsFirst())) {
            return plan;
        }
        List<Expression> keys = sort.expressions();
        List<Plan.Project> projects = new ArrayList<>();
        Column number = null;
        int aboveNumber = 0;
        Plan node = sort.input();
        for (; node instanceof Plan.Unary unary; node = unary.input()) {
            if (node instanceof Plan.Project project) {
                projects.add(project);
                keys = keys.stream()
                        .map(key -> Expressions.substitute(key, project.outputs()))
                        .toList();
            } else if (number == null && node instanceof Plan.Windowed window && isNumbering(window)) {
                number = window.calls().keySet().iterator().next();
                aboveNumber = projects.size();
            } else {
                return plan;
            }
        }
        Optional<Plan> ordered =
                number != null && node instanceof Plan.FileScan scan ? ordered(scan, keys, number) : Optional.empty();
        if (number == null || ordered.isEmpty()) {
            return plan;
        }
        Plan rows = ordered.get();
        for (int i = projects.size() - 1; i >= 0; i--) {
            Map<Column, Expression> outputs =
                    new LinkedHashMap<>(projects.get(i).outputs());
            if (i >= aboveNumber) {
                outputs.put(number, number);
            }
            rows = new Plan.Project(rows, outputs);
        }
        return rows;
    }

    private static boolean isNumbering(Plan.Windowed window) {
        return List.copyOf(window.calls().values()).equals(List.of(WindowCall.rowNumber(List.of(), List.of())));
    }

    private static Optional<Plan> ordered(Plan.FileScan scan, List<Expression> keys, Column number) {
        Expression last = keys.get(keys.size() - 1);
        if (!(scan.layout() instanceof FileLayout.Blocks blocks && blocks.isSingle())
                || !(Expressions.isCall(last, "minus")
                        && last.children().get(0).equals(number)
                        && last.children().get(1) instanceof Expression.Literal)) {
            return Optional.empty();
        }
        List<Column> columns = scan.columns();
        List<Integer> order = new ArrayList<>();
        for (Expression key : keys.subList(0, keys.size() - 1)) {
            if (Expressions.isCall(key, FileLayout.Blocks.IN_ORDER)
                    && key.children().get(0) instanceof Column column) {
                order.add(columns.indexOf(column));
            } else if (!(key instanceof Expression.Literal)) {
                return Optional.empty();
            }
        }
        Map<Column, String> stored = new LinkedHashMap<>(scan.stored());
        stored.put(number, FileLayout.Blocks.column(columns.size()));
        return Optional.of(
                new Plan.FileScan(new FileLayout.Blocks(true, order, blocks.binary()), scan.paths(), stored));
    }
}
