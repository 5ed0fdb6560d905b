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
 * Has the {@link BatchReader} number a block's rows and put them in order, if they are one batch and the keys were read as numbers.
 * DuckDB's window and sort would take longer than the rest of the INSERT.
 */
public final class BatchOrder {
    private static final int DIGIT_BITS = 12;
    private static final int DIGIT_MASK = (1 << DIGIT_BITS) - 1;

    private BatchOrder() {}

    /** The same rows in the same order. It changes only a sort that ends with the rows' numbers, above projections of one batch. */
    public static Plan pushDown(Plan plan) {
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
        if (!(scan.layout() instanceof FileLayout.Batches batches && batches.isSingle())
                || !(Expressions.isCall(last, "minus")
                        && last.children().get(0).equals(number)
                        && last.children().get(1) instanceof Expression.Literal)) {
            return Optional.empty();
        }
        List<Column> columns = scan.columns();
        List<Integer> order = new ArrayList<>();
        for (Expression key : keys.subList(0, keys.size() - 1)) {
            if (Expressions.isCall(key, FileLayout.Batches.IN_ORDER)
                    && key.children().get(0) instanceof Column column) {
                order.add(columns.indexOf(column));
            } else if (!(key instanceof Expression.Literal)) {
                return Optional.empty();
            }
        }
        Map<Column, String> stored = new LinkedHashMap<>(scan.stored());
        stored.put(number, FileLayout.Batches.column(columns.size()));
        return Optional.of(
                new Plan.FileScan(new FileLayout.Batches(true, order, batches.binary()), scan.paths(), stored));
    }

    /** Sorts the places by their keys, and keeps the order of equal ones. This is a radix sort, on the bits in which keys differ. */
    static int[] sort(int[] places, long[] keys) {
        long differing = 0;
        boolean ascending = true;
        for (int i = 1; i < places.length; i++) {
            differing |= keys[places[i]] ^ keys[places[0]];
            ascending &= keys[places[i]] >= keys[places[i - 1]];
        }
        int[] from = places;
        int[] to = new int[ascending ? 0 : places.length];
        for (int shift = Long.numberOfTrailingZeros(differing);
                !ascending && shift < Long.SIZE && differing >>> shift != 0;
                shift += DIGIT_BITS) {
            int[] starts = new int[DIGIT_MASK + 2];
            for (long key : keys) {
                starts[digit(key, shift) + 1]++;
            }
            for (int digit = 0; digit <= DIGIT_MASK; digit++) {
                starts[digit + 1] += starts[digit];
            }
            for (int place : from) {
                to[starts[digit(keys[place], shift)]++] = place;
            }
            int[] sorted = to;
            to = from;
            from = sorted;
        }
        return from;
    }

    /** With its sign turned, a long orders as an unsigned one. */
    private static int digit(long key, int shift) {
        return (int) ((key ^ Long.MIN_VALUE) >>> shift) & DIGIT_MASK;
    }
}
