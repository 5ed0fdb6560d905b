package dev.freshet.engine.memory.operator;

import static java.util.Objects.requireNonNull;

import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Collation;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.engine.memory.vector.StringCodes;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.LongBinaryOperator;
import java.util.function.Supplier;

/** The value of one reduction for each group, as rows are added. */
abstract class GroupValues {
    private static final Map<Reduction, LongBinaryOperator> FOLDS = Map.of(
            Reduction.FLOAT_SUM, (total, value) -> LongForm.bits(LongForm.real(total) + LongForm.real(value)),
            Reduction.BIT_OR, (bits, value) -> bits | value,
            Reduction.BIT_XOR, (bits, value) -> bits ^ value);

    long[] values = new long[0];

    /** Whether each group has had a value. One that has not is NULL. */
    boolean[] seen = new boolean[0];

    static Supplier<GroupValues> of(Reduction reduction, List<Type> inputs) {
        return switch (reduction) {
            case COUNT -> Counts::new;
            case EXACT_SUM, COUNT_SUM -> Sums::new;
            case FLOAT_SUM, BIT_OR, BIT_XOR -> () -> new Folds(requireNonNull(FOLDS.get(reduction)));
            case MIN, MAX, ARG_MIN, ARG_MAX, FIRST, LAST, ANY_VALUE ->
                () -> new Picks(reduction, inputs.get(inputs.size() - 1));
            default -> throw new Declined("it has no kernel for the aggregate " + reduction.sqlName());
        };
    }

    /** Makes room for so many groups. */
    void reserve(int groups) {
        if (values.length < groups) {
            values = Arrays.copyOf(values, Math.max(groups, 2 * values.length));
            seen = Arrays.copyOf(seen, values.length);
        }
    }

    /** Adds rows of the reduction's inputs, each to the group of that number. */
    abstract void add(Batch inputs, int[] groups);

    /** Adds just the rows whose truth is 1, if that can be done without gathering them first, and returns whether it was. */
    boolean addWhere(long[] truths, Batch inputs, int[] groups) {
        return false;
    }

    LongVector result(int groups) {
        boolean[] nulls = null;
        for (int group = 0; group < groups; group++) {
            if (!seen[group]) {
                nulls = nulls == null ? new boolean[groups] : nulls;
                nulls[group] = true;
            }
        }
        return LongVector.of(values, groups, nulls);
    }

    private static final class Counts extends GroupValues {
        @Override
        void add(Batch inputs, int[] groups) {
            boolean[] nulls = inputs.width() == 0 ? null : inputs.column(0).nulls();
            long[] counts = values;
            for (int row = 0; row < groups.length; row++) {
                if (nulls == null || !nulls[row]) {
                    counts[groups[row]]++;
                }
            }
        }

        @Override
        boolean addWhere(long[] truths, Batch inputs, int[] groups) {
            if (inputs.width() > 0 && inputs.column(0).nulls() != null) {
                return false;
            }
            long[] counts = values;
            for (int row = 0; row < groups.length; row++) {
                counts[groups[row]] += truths[row];
            }
            return true;
        }

        @Override
        LongVector result(int groups) {
            return LongVector.of(values, groups, null);
        }
    }

    private static final class Sums extends GroupValues {
        /** No total is further from zero than this, by the bounds of what was added. */
        private double bound;

        @Override
        void add(Batch inputs, int[] groups) {
            LongVector input = inputs.column(0);
            long[] addends = input.values();
            boolean[] nulls = input.nulls();
            if (isPlain(input)) {
                addAll(addends, groups, values, seen);
                return;
            }
            for (int row = 0; row < groups.length; row++) {
                if (nulls == null || !nulls[row]) {
                    values[groups[row]] = Math.addExact(values[groups[row]], addends[row]);
                    seen[groups[row]] = true;
                }
            }
        }

        /** Whether the values need no test for NULL or for an overflow. From here on they count towards the bound. */
        private boolean isPlain(LongVector input) {
            bound += input.size() * Math.max(Math.abs((double) input.min()), Math.abs((double) input.max()));
            return input.nulls() == null && bound < 0x1p62;
        }

        @Override
        boolean addWhere(long[] truths, Batch inputs, int[] groups) {
            if (!isPlain(inputs.column(0))) {
                return false;
            }
            long[] addends = inputs.column(0).values();
            long[] totals = values;
            boolean[] marks = seen;
            for (int row = 0; row < groups.length; row++) {
                totals[groups[row]] += addends[row] & -truths[row];
                marks[groups[row]] |= truths[row] != 0;
            }
            return true;
        }

        /** Rows that are stored in order come in runs of one group, and a run's total stays in a register. */
        private static void addAll(long[] addends, int[] groups, long[] totals, boolean[] seen) {
            int group = groups[0];
            long total = 0;
            for (int row = 0; row < groups.length; row++) {
                if (groups[row] != group) {
                    totals[group] += total;
                    seen[group] = true;
                    group = groups[row];
                    total = 0;
                }
                total += addends[row];
            }
            totals[group] += total;
            seen[group] = true;
        }
    }

    /** Reductions that start from a long with no bit set. */
    private static final class Folds extends GroupValues {
        private final LongBinaryOperator fold;

        Folds(LongBinaryOperator fold) {
            this.fold = fold;
        }

        @Override
        void add(Batch inputs, int[] groups) {
            LongVector input = inputs.column(0);
            long[] given = input.values();
            for (int row = 0; row < groups.length; row++) {
                if (!input.isNull(row)) {
                    values[groups[row]] = fold.applyAsLong(values[groups[row]], given[row]);
                    seen[groups[row]] = true;
                }
            }
        }
    }

    /** Reductions that keep the first input of one row, which is chosen by the last input or by its place. Of equal rows the first stays. */
    private static final class Picks extends GroupValues {
        private final Reduction reduction;
        private final Type orderType;
        private final int direction;
        private final StringCodes strings = new StringCodes();
        private boolean isCoded;
        private long[] orders = new long[0];
        private boolean[] taken = new boolean[0];

        Picks(Reduction reduction, Type orderType) {
            this.reduction = reduction;
            this.orderType = orderType;
            direction = switch (reduction) {
                case MAX, ARG_MAX -> 1;
                case MIN, ARG_MIN -> -1;
                default -> 0;
            };
        }

        @Override
        void reserve(int groups) {
            super.reserve(groups);
            if (orders.length < values.length) {
                orders = Arrays.copyOf(orders, values.length);
                taken = Arrays.copyOf(taken, values.length);
            }
        }

        @Override
        void add(Batch inputs, int[] groups) {
            LongVector value = inputs.column(0);
            LongVector order = inputs.column(inputs.width() - 1);
            boolean byText = LongForm.isCoded(orderType);
            long[] keys = (byText ? strings.adding(order) : Collation.keys(orderType, order)).values();
            long[] given = (value.codes() == null ? value : strings.adding(value)).values();
            isCoded |= value.codes() != null;
            boolean[] skipped =
                    reduction == Reduction.FIRST || reduction == Reduction.LAST ? null : value.nullsWith(order);
            for (int row = 0; row < groups.length; row++) {
                int group = groups[row];
                if ((skipped == null || !skipped[row])
                        && (!taken[group] || isBetter(keys[row], orders[group], byText))) {
                    taken[group] = true;
                    orders[group] = keys[row];
                    values[group] = given[row];
                    seen[group] = !value.isNull(row);
                }
            }
        }

        private boolean isBetter(long key, long best, boolean byText) {
            if (direction == 0) {
                return reduction == Reduction.LAST;
            }
            return direction
                            * Integer.signum(
                                    byText
                                            ? Collation.compare(strings.get(key), strings.get(best))
                                            : Long.compare(key, best))
                    > 0;
        }

        @Override
        LongVector result(int groups) {
            return super.result(groups).in(isCoded ? strings : null);
        }
    }
}
