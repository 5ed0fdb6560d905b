package dev.freshet.engine.memory.scalar;

import static java.util.Objects.requireNonNull;

import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Collation;
import dev.freshet.engine.memory.vector.KeyTable;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.engine.memory.vector.StringCodes;
import dev.freshet.function.primitive.Operator;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Arrays;
import java.util.List;

/** Comparisons and logic, with SQL's three truth values. True is 1 and false is 0, also in the place of a NULL. */
final class Comparisons {
    private static final int LESS = 1;
    private static final int EQUAL = 2;
    private static final int GREATER = 4;

    private Comparisons() {}

    static Scalar compare(Operator operator, Scalar left, Scalar right) {
        int accepted = switch (operator) {
            case EQUAL -> EQUAL;
            case NOT_EQUAL -> LESS | GREATER;
            case LESS -> LESS;
            case LESS_OR_EQUAL -> LESS | EQUAL;
            case GREATER -> GREATER;
            case GREATER_OR_EQUAL -> GREATER | EQUAL;
            default -> throw Coercions.unsupported(operator.symbol());
        };
        List<Scalar> sides = Coercions.unify(List.of(left, right));
        Type type = sides.get(0).type();
        return new Scalar(
                Types.BOOL,
                rows -> compare(
                        type, accepted, sides.get(0).on(rows), sides.get(1).on(rows)));
    }

    private static LongVector compare(Type type, int accepted, LongVector left, LongVector right) {
        boolean orders = accepted != EQUAL && accepted != (LESS | GREATER);
        StringCodes codes = left.codes();
        if (codes != null && orders) {
            return left.zip(
                    right,
                    (one, other) -> accepts(
                            accepted,
                            Collation.compare(
                                    codes.get(one),
                                    requireNonNull(right.codes()).get(other))));
        }
        if (codes != null) {
            return ofLongs(accepted, left, codes.finding(right));
        }
        boolean needsKeys = type instanceof Type.Floating
                || (orders && type.equals(Types.UINT64) && (left.min() < 0 || right.min() < 0));
        return needsKeys
                ? ofLongs(accepted, Collation.keys(type, left), Collation.keys(type, right))
                : ofLongs(accepted, left, right);
    }

    private static long accepts(int accepted, int order) {
        return accepted >> (Integer.signum(order) + 1) & 1;
    }

    private static LongVector ofLongs(int accepted, LongVector left, LongVector right) {
        int size = left.size();
        boolean[] nulls = left.nullsWith(right);
        int possible = (left.min() < right.max() ? LESS : 0)
                | (left.min() <= right.max() && right.min() <= left.max() ? EQUAL : 0)
                | (left.max() > right.min() ? GREATER : 0);
        if ((possible & accepted) == 0 || (possible & ~accepted) == 0) {
            return LongVector.constant((possible & accepted) == 0 ? 0 : 1, size, nulls);
        }
        long[] values = left.values();
        long[] others = right.isConstant() ? new long[] {right.min()} : right.values();
        int step = right.isConstant() ? 0 : 1;
        long ifLess = accepted & 1;
        long ifEqual = accepted >> 1 & 1;
        long ifGreater = accepted >> 2;
        long[] truths = new long[size];
        for (int row = 0; row < size; row++) {
            long value = values[row];
            long other = others[row * step];
            truths[row] = value < other ? ifLess : value == other ? ifEqual : ifGreater;
        }
        return LongVector.lazy(size, nulls, 0, 1, () -> truths);
    }

    static Scalar notDistinct(Scalar left, Scalar right) {
        List<Scalar> sides = Coercions.unify(List.of(left, right));
        return new Scalar(Types.BOOL, rows -> {
            LongVector one = sides.get(0).on(rows);
            LongVector other = sides.get(1).on(rows);
            LongVector equal = compare(sides.get(0).type(), EQUAL, one, other);
            long[] truths = new long[rows.size()];
            Arrays.setAll(
                    truths, row -> !equal.isNull(row) ? equal.get(row) : one.isNull(row) && other.isNull(row) ? 1 : 0);
            return LongVector.of(truths, truths.length, null);
        });
    }

    /** The first operand is looked for among the others. */
    static Scalar in(List<Scalar> operands) {
        List<Scalar> unified =
                Coercions.unify(operands).stream().map(Scalar::asKey).toList();
        Scalar sought = unified.get(0);
        List<Scalar> members = unified.subList(1, unified.size());
        if (members.stream()
                .anyMatch(member -> member.known() == null || member.known().isNull(0))) {
            return logic(
                    false,
                    members.stream()
                            .map(member -> compare(Operator.EQUAL, sought, member))
                            .toList());
        }
        KeyTable set = new KeyTable(1);
        set.add(Batch.of(
                members.size(),
                List.of(LongVector.concat(members.stream()
                        .map(member -> requireNonNull(member.known()))
                        .toList()))));
        return sought.then(Types.BOOL, values -> isIn(values, set));
    }

    /** Whether each value is in a set that has no NULL. */
    static LongVector isIn(LongVector values, KeyTable set) {
        int[] found = set.find(Batch.of(values.size(), List.of(values)));
        long[] truths = new long[found.length];
        Arrays.setAll(truths, row -> found[row] == KeyTable.ABSENT ? 0 : 1);
        return LongVector.of(truths, truths.length, values.nulls());
    }

    static Scalar not(Scalar test) {
        return truth(test).map(Types.BOOL, value -> 1 - value);
    }

    static Scalar truth(Scalar test) {
        if (test.type() != Types.BOOL && test.type() != Types.NOTHING) {
            throw Coercions.unsupported(test.type() + " as a condition");
        }
        return test;
    }

    /** AND if all must be true, and otherwise OR. */
    static Scalar logic(boolean needsAll, List<Scalar> tests) {
        tests.forEach(Comparisons::truth);
        long deciding = needsAll ? 0 : 1;
        return new Scalar(Types.BOOL, rows -> {
            LongVector result = tests.get(0).on(rows);
            for (int i = 1; i < tests.size() && !isAlways(result, deciding); i++) {
                result = combine(result, tests.get(i).on(rows), deciding);
            }
            return result;
        });
    }

    private static boolean isAlways(LongVector truths, long value) {
        return truths.isConstant() && truths.nulls() == null && truths.min() == value;
    }

    private static LongVector combine(LongVector left, LongVector right, long deciding) {
        if (isAlways(left, 1 - deciding) || isAlways(right, deciding)) {
            return right;
        } else if (isAlways(right, 1 - deciding)) {
            return left;
        }
        long[] one = left.values();
        long[] other = right.values();
        long[] truths = new long[left.size()];
        if (left.nulls() == null && right.nulls() == null) {
            for (int row = 0; row < truths.length; row++) {
                truths[row] = (one[row] + other[row] + deciding) >> 1;
            }
            return LongVector.of(truths, truths.length, null);
        }
        boolean[] nulls = new boolean[truths.length];
        for (int row = 0; row < truths.length; row++) {
            boolean decides =
                    (!left.isNull(row) && one[row] == deciding) || (!right.isNull(row) && other[row] == deciding);
            truths[row] = decides ? deciding : 1 - deciding;
            nulls[row] = !decides && (left.isNull(row) || right.isNull(row));
        }
        return LongVector.of(truths, truths.length, nulls);
    }
}
