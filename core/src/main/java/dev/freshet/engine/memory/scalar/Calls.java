package dev.freshet.engine.memory.scalar;

import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.function.primitive.Operator;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;

/** The functions of DuckDB that the memory engine knows, by name. Those of numbers are declared here. */
final class Calls {
    private static final Map<String, Function<List<Scalar>, Scalar>> KNOWN = declare();

    private Calls() {}

    private static Map<String, Function<List<Scalar>, Scalar>> declare() {
        Map<String, Function<List<Scalar>, Scalar>> calls = new HashMap<>();
        calls.put("isnan", operands -> test(operands, Double::isNaN));
        calls.put("isinf", operands -> test(operands, Double::isInfinite));
        calls.put("isfinite", operands -> test(operands, Double::isFinite));
        calls.put("floor", operands -> ofFloat(only(operands), Math::floor));
        calls.put("ceil", operands -> ofFloat(only(operands), Math::ceil));
        calls.put("trunc", Calls::truncate);
        calls.put("round_even", Calls::roundEven);
        calls.put("abs", operands -> abs(only(operands)));
        calls.put("sign", operands -> exact(only(operands)).map(Types.INT8, Long::signum));
        calls.put("least", operands -> extreme(operands, Operator.LESS));
        calls.put("greatest", operands -> extreme(operands, Operator.GREATER));
        calls.put("xor", operands -> {
            List<Scalar> sides = Coercions.unify(operands);
            return bigint(sides.get(0)).zip(sides.get(0).type(), bigint(sides.get(1)), (one, other) -> one ^ other);
        });
        DateCalls.declare(calls);
        TextCalls.declare(calls);
        Callbacks.declare(calls);
        return Map.copyOf(calls);
    }

    /** Finds the rule that compiles a call from its operands. */
    static Function<List<Scalar>, Scalar> named(String function) {
        Function<List<Scalar>, Scalar> rule = KNOWN.get(function);
        if (rule == null) {
            throw Coercions.unsupported(function);
        }
        return rule;
    }

    static Scalar only(List<Scalar> operands) {
        if (operands.size() != 1) {
            throw Coercions.unsupported("a call with " + operands.size() + " arguments");
        }
        return operands.get(0);
    }

    static Scalar only(List<Scalar> operands, Type type) {
        Scalar operand = only(operands);
        if (!operand.type().equals(type)) {
            throw Coercions.unsupported("a call on " + operand.type());
        }
        return operand;
    }

    static Scalar bigint(Scalar integer) {
        if (!(integer.type() instanceof Type.Int)) {
            throw Coercions.unsupported("a call on " + integer.type());
        }
        return Coercions.cast(integer, Types.INT64);
    }

    private static Scalar exact(Scalar number) {
        if (!LongForm.isExact(number.type())) {
            throw Coercions.unsupported("a call on " + number.type());
        }
        return Coercions.signed(number);
    }

    private static Scalar floating(Scalar number) {
        return number.type() instanceof Type.Floating ? number : only(List.of(number), Types.FLOAT64);
    }

    private static Scalar test(List<Scalar> operands, DoublePredicate test) {
        return floating(only(operands)).map(Types.BOOL, bits -> test.test(LongForm.real(bits)) ? 1 : 0);
    }

    /** The function must give a Float32 for a Float32. */
    private static Scalar ofFloat(Scalar number, DoubleUnaryOperator function) {
        return floating(number).map(number.type(), bits -> LongForm.bits(function.applyAsDouble(LongForm.real(bits))));
    }

    private static Scalar abs(Scalar number) {
        Type type = number.type();
        return type instanceof Type.Floating
                ? ofFloat(number, Math::abs)
                : exact(number).map(type, Math::absExact).within(type);
    }

    private static Scalar truncate(List<Scalar> operands) {
        Scalar number = operands.get(0);
        if (!(number.type() instanceof Type.Decimal decimal)) {
            return ofFloat(only(operands), value -> value < 0 ? Math.ceil(value) : Math.floor(value));
        }
        int scale = operands.size() == 1 ? 0 : digits(operands.get(1), decimal.scale());
        long divisor = LongForm.powerOfTen(decimal.scale() - scale);
        return number.map(new Type.Decimal(decimal.precision(), scale), units -> units / divisor);
    }

    private static int digits(Scalar number, int most) {
        LongVector known = bigint(number).known();
        if (known == null || known.isNull(0) || known.get(0) < 0 || known.get(0) > most) {
            throw Coercions.unsupported("this number of digits");
        }
        return (int) known.get(0);
    }

    /** DuckDB finds a half by multiplying by ten, which also takes in some numbers next to one. */
    private static Scalar roundEven(List<Scalar> operands) {
        digits(operands.get(1), 0);
        return ofFloat(only(operands.subList(0, 1), Types.FLOAT64), value -> {
            if (!(Math.abs(value) < 0x1p52)) {
                throw Declined.outOfRange();
            }
            return Math.abs(value) * 10 % 10 == 5 ? awayFromZero(value / 2) * 2 : awayFromZero(value);
        });
    }

    private static double awayFromZero(double value) {
        return Math.copySign((double) Math.round(Math.abs(value)), value);
    }

    /** NULL is skipped, and of equal values the first is taken. */
    private static Scalar extreme(List<Scalar> operands, Operator better) {
        List<Scalar> unified = Coercions.unify(operands);
        Type type = unified.get(0).type();
        if (type.equals(Types.FLOAT32)) {
            // There DuckDB drops the sign of a zero.
            throw Coercions.unsupported("the least or the greatest Float32");
        }
        Scalar best = Scalar.column(type, 0);
        Scalar next = Scalar.column(type, 1);
        Scalar pick = Branches.choice(
                List.of(Comparisons.compare(better, next, best)),
                List.of(next, Branches.coalesce(List.of(best, next))));
        return new Scalar(type, rows -> {
            LongVector result = unified.get(0).on(rows);
            for (Scalar operand : unified.subList(1, unified.size())) {
                result = pick.on(Batch.of(rows.size(), List.of(result, operand.on(rows))));
            }
            return result;
        });
    }
}
