package dev.freshet.function.scalar;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.time.TimeArithmetic;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Arithmetic on tuples and arrays, element by element, and the other functions of whole tuples. */
final class TupleFunctions {
    private TupleFunctions() {}

    static void declare(Functions.Registry table) {
        for (String operation :
                List.of("plus", "minus", "multiply", "divide", "modulo", "intDiv", "intDivOrZero", "positiveModulo")) {
            String name = "tuple" + Character.toUpperCase(operation.charAt(0)) + operation.substring(1);
            if (!operation.equals("positiveModulo")) {
                table.scalar(name, 2).is(call -> pairwise(call, operation));
            }
            if (!operation.matches("plus|minus")) {
                table.scalar(name + "ByNumber", 2)
                        .takesNoDefaults()
                        .is(call -> eachField(tuple(call, 0), field -> call.call(operation, field, call.number(1))));
            }
        }
        table.scalar("vectorSum", 2).is(call -> pairwise(call, "plus"));
        table.scalar("vectorDifference", 2).is(call -> pairwise(call, "minus"));
        table.scalar("tupleNegate", 1).is(call -> eachField(tuple(call, 0), field -> call.call("negate", field)));
        table.scalar("tupleHammingDistance", 2)
                .is(call -> sum(call, pairwise(call, "notEquals").fields()));
        table.scalar("tupleNames", 1)
                .is(call -> Term.constant(new Type.Array(Types.STRING), names((Type.Tuple)
                        tuple(call, 0).type())));
        table.scalar("tupleToNameValuePairs", 1).is(call -> {
            Type.Tuple type = (Type.Tuple) tuple(call, 0).type();
            if (type.names().isEmpty() || type.fields().stream().distinct().count() != 1) {
                throw call.illegal(0, "a tuple with names, whose fields have one type");
            }
            return call.call(
                    "arrayZip",
                    call.call("tupleNames", call.get(0)),
                    call.call("array", call.get(0).fields()));
        });
    }

    private static List<String> names(Type.Tuple type) {
        return type.names().isEmpty()
                ? IntStream.rangeClosed(1, type.fields().size())
                        .mapToObj(Integer::toString)
                        .toList()
                : type.names();
    }

    static Term sum(Invocation call, List<Term> terms) {
        return terms.stream()
                .reduce((left, right) -> call.call("plus", left, right))
                .orElseThrow(() -> call.illegal(0, "a tuple with fields"));
    }

    /** Whether an arithmetic operator is to work on the elements of its arguments. A tuple of intervals is an amount of time. */
    static boolean applies(Invocation call) {
        return call.types().stream().anyMatch(type -> type instanceof Type.Array || type instanceof Type.Tuple)
                && !TimeArithmetic.applies(call);
    }

    /** Applies an operator to two tuples or arrays of one size, or to each element of one and a number. Two tuples multiply as vectors. */
    static Term operate(Invocation call, String operation) {
        boolean adds = operation.matches("plus|minus");
        Term left = call.get(0);
        Term right = call.get(1);
        if (left.type() instanceof Type.Tuple
                && right.type() instanceof Type.Tuple
                && (adds || operation.equals("multiply"))) {
            return adds
                    ? pairwise(call, operation)
                    : sum(call, pairwise(call, operation).fields());
        }
        if (left.type() instanceof Type.Array && right.type() instanceof Type.Array && adds) {
            Term pairs = Composites.zip(call.arguments());
            return Composites.map(
                    pairs, Composites.element(pairs), parameter(pairs), pair -> call.call(operation, pair.fields()));
        }
        boolean numberFirst = Types.isNumber(left.type());
        Term whole = numberFirst ? right : left;
        UnaryOperator<Term> apply =
                part -> numberFirst ? call.call(operation, left, part) : call.call(operation, part, right);
        if (adds
                || !(numberFirst || Types.isNumber(right.type()))
                || (numberFirst && whole.type() instanceof Type.Tuple && !operation.equals("multiply"))) {
            throw call.illegalTypes();
        }
        return whole.type() instanceof Type.Array array
                ? Composites.map(whole, array.element(), parameter(whole), apply)
                : eachField(whole, apply);
    }

    /** A name that differs from those of the lambdas for the arrays inside this one, as their types are shorter. */
    private static String parameter(Term array) {
        return "operand" + array.type().toString().length();
    }

    private static Term tuple(Invocation call, int index) {
        return call.get(index, Type.Tuple.class::isInstance, "a Tuple");
    }

    static Term eachField(Term tuple, UnaryOperator<Term> change) {
        return Term.tuple(tuple.fields().stream().map(change).toList());
    }

    static Term pairwise(Invocation call, String operation) {
        List<Term> left = tuple(call, 0).fields();
        List<Term> right = tuple(call, 1).fields();
        if (left.size() != right.size()) {
            throw call.illegal(1, "a tuple of the same size as the first");
        }
        return Term.tuple(IntStream.range(0, left.size())
                .mapToObj(i -> call.call(operation, left.get(i), right.get(i)))
                .toList());
    }
}
