package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.scalar.Coercions;
import dev.freshet.engine.memory.scalar.ExpressionCompiler;
import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.KeyTable;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.plan.AggregateCall;
import dev.freshet.type.Types;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One compiled aggregate call: its filter, its order and DISTINCT, around its {@link GroupValues}. */
final class Reducer {
    private final AggregateCall call;
    private final List<Scalar> inputs;
    private final @Nullable Scalar filter;
    private final Sorter order;
    private final Supplier<GroupValues> values;

    /** Whether the rows that the filter leaves out may be looked at, as no input is computed and so none can fail on them. */
    private final boolean takesTruths;

    Reducer(AggregateCall call, ExpressionCompiler compiler) {
        this.call = call;
        inputs = call.inputs().stream().map(compiler::value).map(this::asInput).toList();
        filter = call.filter() == null ? null : compiler.test(call.filter());
        order = new Sorter(call.orderBy(), compiler);
        takesTruths = !call.distinct() && inputs.stream().allMatch(input -> input.column() >= 0);
        values = GroupValues.of(
                call.reduction(), inputs.stream().map(Scalar::type).toList());
    }

    private Scalar asInput(Scalar input) {
        Scalar value = call.distinct() ? input.asKey() : input;
        return switch (call.reduction()) {
            case EXACT_SUM, COUNT_SUM -> Coercions.cast(value, LongForm.of(call.type()));
            case FLOAT_SUM -> Coercions.cast(value, Types.FLOAT64);
            default -> value;
        };
    }

    /** Whether all the rows must be added in one batch. */
    boolean sorts() {
        return !call.orderBy().isEmpty();
    }

    Totals start(Run run) {
        return new Totals(run);
    }

    /** The call's values in one run. */
    final class Totals {
        private final Run run;
        private final GroupValues results = values.get();
        private final KeyTable distinct = new KeyTable(1 + inputs.size());

        private Totals(Run run) {
            this.run = run;
        }

        /** Adds each row to the group of that number, of which there are now so many. */
        void add(Batch all, int[] allGroups, int groupCount) {
            results.reserve(groupCount);
            Batch rows = all;
            int[] groups = allGroups;
            LongVector passes = filter == null ? null : filter.on(rows);
            if (passes != null && !passes.isAllTrue()) {
                if (takesTruths
                        && passes.nulls() == null
                        && !passes.isConstant()
                        && results.addWhere(passes.values(), Scalar.project(inputs, rows), groups)) {
                    return;
                }
                int[] passing = passes.rowsWhere(true);
                rows = rows.take(passing);
                groups = Batch.take(groups, passing);
            }
            if (groups.length == 0) {
                return;
            }
            if (sorts()) {
                int[] sorted = order.order(rows);
                rows = rows.take(sorted);
                groups = Batch.take(groups, sorted);
            }
            Batch given = Scalar.project(inputs, rows);
            if (call.distinct()) {
                int[] firsts = newPairs(given, groups);
                given = given.take(firsts);
                groups = Batch.take(groups, firsts);
            }
            if (groups.length > 0) {
                results.add(given, groups);
            }
        }

        /** The rows whose values their group has not had before. */
        private int[] newPairs(Batch given, int[] groups) {
            int known = distinct.size();
            LongVector numbers =
                    LongVector.of(Arrays.stream(groups).asLongStream().toArray(), groups.length, null);
            int[] ids = distinct.add(Batch.of(groups.length, List.of(numbers)).beside(given));
            int[] firsts = new int[distinct.size() - known];
            run.hold(firsts.length);
            for (int row = 0, count = 0; count < firsts.length; row++) {
                if (ids[row] == known + count) {
                    firsts[count++] = row;
                }
            }
            return firsts;
        }

        LongVector result(int groupCount) {
            results.reserve(groupCount);
            return results.result(groupCount);
        }
    }
}
