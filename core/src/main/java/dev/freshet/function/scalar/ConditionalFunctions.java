package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.FUNCTION_THROW_IF_VALUE_IS_NON_ZERO;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.freshet.function.Invocation.MANY;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Ordering;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Logic, branches and the functions that look at NULL. */
final class ConditionalFunctions {
    private ConditionalFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("and", 2, MANY).seesNulls().is(call -> logic(call, Operator.AND, Operator.OR));
        table.scalar("or", 2, MANY).seesNulls().is(call -> logic(call, Operator.OR, Operator.AND));
        table.scalar("xor", 2, MANY)
                .is(call -> call.each(call::truth).stream()
                        .reduce((left, right) -> Term.condition("%s <> %s", left.test(), right.test()))
                        .orElseThrow()
                        .as(logicType(call))
                        .keepingNull());
        table.scalar("not", 1)
                .anyCase()
                .is(call -> Term.condition("NOT %s", call.truth(0).test())
                        .as(logicType(call))
                        .keepingNull());
        table.scalar("if", 3).anyCase().seesNulls().is(ConditionalFunctions::branches);
        table.scalar("multiIf", 3, MANY)
                .alias("caseWithoutExpr", "caseWithoutExpression")
                .seesNulls()
                .is(ConditionalFunctions::branches);
        table.scalar("caseWithExpression", 4, MANY)
                .alias("caseWithExpr")
                .seesNulls()
                .is(call -> branches(call.with(IntStream.range(1, call.size())
                        .mapToObj(i -> i % 2 == 1 && i < call.size() - 1
                                ? call.call("equals", call.get(0), call.get(i))
                                : call.get(i))
                        .toList())));

        table.scalar("transform", 3, 4).seesNulls().is(call -> {
            call.array(1);
            call.array(2);
            return transform(call);
        });
        table.scalar("throwIf", 1, 2)
                .seesNulls()
                .is(call -> Term.of(
                        Types.UINT8,
                        "CASE WHEN %s THEN %s ELSE 0::UTINYINT END",
                        call.truth(0).test(),
                        Primitive.failure(
                                FUNCTION_THROW_IF_VALUE_IS_NON_ZERO,
                                call.size() > 1 ? call.constantString(1) : "The value passed to throwIf is not zero")));

        table.scalar("isNull", 1).anyCase().seesNulls().is(call -> Term.condition("%s IS NULL", call.get(0)));
        table.scalar("isNotNull", 1).seesNulls().is(call -> Term.condition("%s IS NOT NULL", call.get(0)));
        table.scalar("isZeroOrNull", 1)
                .seesNulls()
                .is(call ->
                        Term.condition("NOT coalesce(%s, false)", call.truth(0).test()));
        table.scalar("isNullable", 1)
                .seesNulls()
                .is(call -> Term.constant(Types.UINT8, call.type(0).isNullable() ? 1L : 0L));
        table.scalar("isDistinctFrom", 2)
                .seesNulls()
                .is(call -> call.call("not", call.call("isNotDistinctFrom", call.arguments())));
        table.scalar("coalesce", 1, MANY).anyCase().seesNulls().is(ConditionalFunctions::coalesce);
        table.scalar("ifNull", 2).anyCase().seesNulls().is(ConditionalFunctions::coalesce);
        table.scalar("nullIf", 2).anyCase().seesNulls().is(call -> {
            Term value = call.get(0, Type::canBeNull, "a type that can be Nullable");
            return Term.of(
                    value.type().plain().orNull(),
                    "CASE WHEN %s THEN NULL ELSE %s END",
                    call.call("equals", value, call.get(1)).test(),
                    value);
        });
        table.scalar("toNullable", 1)
                .seesNulls()
                .is(call -> call.get(0).as(call.type(0).orNull()));
        // Also replaces the NULL that DuckDB gives for the missing side of a join, whatever the type.
        table.scalar("assumeNotNull", 1).seesNulls().is(call -> {
            Type type = call.type(0).isNullable() ? call.type(0).base() : call.type(0);
            return call.get(0).orDefault(type);
        });
        table.scalar("firstNonDefault", 1, MANY).seesNulls().is(call -> {
            Type type = Supertypes.ofTerms(call.arguments());
            return Term.of(
                    type,
                    "coalesce(%s, %s)",
                    call.each(i -> Primitive.of(
                            "CASE WHEN %s IS DISTINCT FROM %s THEN %s END",
                            call.get(i), Term.defaultOf(call.type(i)), Casts.to(call.get(i), type))),
                    Term.defaultOf(type));
        });
        table.scalar("clamp", 3).is(call -> {
            Type type = Supertypes.ofTerms(call.arguments());
            Object[] values = call.each(i -> Casts.to(call.get(i), type)).toArray();
            return Term.of(
                    type,
                    "CASE WHEN %s THEN %s ELSE %s END",
                    call.call("greater", call.get(1), call.get(2)).test(),
                    Primitive.failure(BAD_ARGUMENTS, "The minimum of clamp cannot exceed its maximum"),
                    Primitive.of("CASE WHEN %1 < %2 THEN %2 WHEN %1 > %3 THEN %3 ELSE %1 END", values));
        });
        table.scalar("greatest", 1, MANY).anyCase().seesNulls().is(call -> extreme(call, "greatest"));
        table.scalar("least", 1, MANY).anyCase().seesNulls().is(call -> extreme(call, "least"));
    }

    /** As in ClickHouse, a Nullable(Bool) does not make a Bool of AND and OR, which see it as it is. */
    private static Type logicType(Invocation call) {
        return call.types().stream().anyMatch(type -> type.plain() == Types.BOOL) ? Types.BOOL : Types.UINT8;
    }

    /**
     * An operand may guard a later one, as in {@code n != 0 AND 10 % n > 1}. DuckDB skips operands only where it selects
     * rows, in WHERE and WHEN, so the value is a CASE.
     */
    private static Term logic(Invocation call, Operator operator, Operator dual) {
        List<Primitive> operands = call.each(i -> call.truth(i).test());
        Primitive test = operator.of(operands);
        Term value = call.types().stream().anyMatch(Type::isNullable)
                ? Term.cast(
                        logicType(call).orNull(),
                        "CASE WHEN %s THEN 1 WHEN %s THEN 0 END",
                        test,
                        dual.of(operands.stream().map(Operator.NOT::of).toList()))
                : Term.cast(logicType(call), "CASE WHEN %s THEN 1 ELSE 0 END", test);
        return new Term(value.type(), value.value(), test, null, false);
    }

    private static Term branches(Invocation call) {
        int last = call.size() - 1;
        if (last % 2 == 1) {
            throw new QueryException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Function " + call.name() + " takes pairs of a condition and a value, then a last value");
        }
        Type type = Supertypes.ofTerms(IntStream.rangeClosed(0, last)
                        .filter(i -> i % 2 == 1 || i == last)
                        .mapToObj(call::get)
                        .toList())
                .plain();
        return Term.of(
                type,
                new Primitive.Case(call.each(i -> i % 2 == 0 && i < last
                        ? call.truth(i).test()
                        : branch(call, i, type).value())));
    }

    /** Unlike a cast, ClickHouse's {@code if} leaves a FixedString its padding. */
    private static Term branch(Invocation call, int index, Type type) {
        boolean keepsPadding =
                call.name().equals("if") && Types.isString(call.type(index)) && type.base() == Types.STRING;
        return keepsPadding ? call.get(index) : Casts.to(call.get(index), type);
    }

    private static Term transform(Invocation call) {
        List<?> from = (List<?>) call.constant(1);
        List<?> to = (List<?>) call.constant(2);
        if (from.size() != to.size()) {
            throw new QueryException(BAD_ARGUMENTS, "The two arrays of transform must have the same size");
        }
        List<Term> arguments = new ArrayList<>();
        for (int i = 0; i < from.size(); i++) {
            arguments.add(
                    from.get(i) == null
                            ? call.call("isNull", call.get(0))
                            : call.call("equals", call.get(0), Term.constant(call.element(1), from.get(i))));
            arguments.add(Term.constant(call.element(2), to.get(i)));
        }
        arguments.add(call.get(call.size() > 3 ? 3 : 0));
        return from.isEmpty() ? arguments.get(0) : branches(call.with(arguments));
    }

    private static Term coalesce(Invocation call) {
        List<Term> reached = new ArrayList<>();
        for (Term term : call.arguments()) {
            reached.add(term);
            if (!term.type().isNullable()) {
                break;
            }
        }
        Type common = Supertypes.ofTerms(
                reached.stream().map(term -> term.as(term.type().base())).toList());
        List<Term> values = reached.stream()
                .map(term -> Casts.to(term, common.orNullIf(term.type().isNullable())))
                .toList();
        return Term.of(common.orNullIf(reached.get(reached.size() - 1).type().isNullable()), "coalesce(%s)", values);
    }

    /** NULL is skipped. Two numbers are simply compared, so that NaN wins only if it comes second. */
    private static Term extreme(Invocation call, String function) {
        if (call.size() == 2 && call.types().stream().allMatch(type -> Types.isNumber(type) && !type.isNullable())) {
            List<Type> decimals = call.types().stream().filter(Types::isDecimal).toList();
            Type type = call.types().stream().anyMatch(Types::isInteger) && decimals.size() == 1
                    ? decimals.get(0)
                    : Supertypes.lossless(call.types())
                            .orElse(
                                    call.types().stream().allMatch(Types::isInteger)
                                            ? ofMixedSigns(call, function)
                                            : Types.FLOAT64)
                            .plain();
            return Term.of(
                    type,
                    "CASE WHEN %s THEN %s ELSE %s END",
                    call.call(function.equals("least") ? "less" : "greater", call.get(0), call.get(1))
                            .test(),
                    Casts.to(call.get(0), type),
                    Casts.to(call.get(1), type));
        }
        Type type = Supertypes.lossless(call.types())
                .orElseGet(() -> call.types().stream()
                        .reduce(ComparisonFunctions::commonType)
                        .orElseThrow())
                .plain();
        List<Term> values =
                call.arguments().stream().map(term -> Casts.to(term, type)).toList();
        boolean greatest = function.equals("greatest");
        if (!Ordering.key(values.get(0), greatest).equals(values.get(0))) {
            return call.call(greatest ? "arrayMax" : "arrayMin", call.call("array", values))
                    .as(type);
        }
        // DuckDB takes NaN for the greatest number.
        return greatest && Types.isFloat(type)
                ? Term.of(
                        type,
                        "-least(%s)",
                        values.stream().map(Operator.NEGATE::of).toList())
                : Term.of(type, Primitive.call(function, values));
    }

    /** Of an Int64 and a UInt64, the least always fits the first type and the greatest the second. */
    private static Type ofMixedSigns(Invocation call, String function) {
        return call.types().stream().allMatch(type -> Types.asInt(type).bits() == 64)
                ? new Type.Int(64, function.equals("least"))
                : Types.INT128;
    }
}
