package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.TOO_LARGE_ARRAY_SIZE;
import static dev.freshet.function.Invocation.MANY;

import dev.freshet.function.Aggregates;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.function.primitive.Allocations;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SortedRuns;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Functions on arrays that take no lambda. An index out of range gives the element type's default. */
final class ArrayFunctions {
    private static final long MAX_RANGE_SIZE = 500_000_000;

    /** DuckDB plans a chain of || in more than quadratic time. */
    private static final int MAX_CHAINED_ARRAYS = 8;

    private ArrayFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("arrayElement", 2).seesNulls().is(call -> element(call, false));
        table.scalar("arrayElementOrNull", 2).seesNulls().is(call -> element(call, true));
        table.scalar("has", 2).seesNulls().is(call -> Term.condition("%s IS NOT NULL", position(call)));
        table.scalar("indexOf", 2).seesNulls().is(call -> Term.cast(Types.UINT64, "coalesce(%s, 0)", position(call)));
        table.scalar("countEqual", 2)
                .seesNulls()
                .is(call -> Term.cast(
                        Types.UINT64,
                        "len(list_filter(%s, lambda x: %s))",
                        call.array(0),
                        call.call("isNotDistinctFrom", Term.of(call.element(0), "x"), call.get(1))
                                .test()));
        table.scalar("hasAny", 2).is(call -> among(call, "list_has_any", "%s OR (%s AND %s)"));
        table.scalar("hasAll", 2).is(call -> among(call, "list_has_all", "%s AND (%s OR NOT %s)"));
        table.scalar("arrayConcat", 1, MANY).is(call -> concat(call.each(call::array)));
        table.scalar("arrayPushBack", 2)
                .seesNulls()
                .is(call -> concat(List.of(call.array(0), call.call("array", call.get(1)))));
        table.scalar("arrayPushFront", 2)
                .seesNulls()
                .is(call -> concat(List.of(call.call("array", call.get(1)), call.array(0))));
        table.scalar("arrayPopBack", 1)
                .is(call -> Term.of(call.type(0), "list_slice(%s, 1, greatest(len($1) - 1, 0))", call.array(0)));
        table.scalar("arrayPopFront", 1).is(call -> Term.of(call.type(0), "list_slice(%s, 2, -1)", call.array(0)));
        table.scalar("arraySlice", 2, 3).seesNulls().is(ArrayFunctions::slice);
        table.scalar("arrayReverse", 1).is(call -> Term.of(call.type(0), "list_reverse(%s)", call.array(0)));
        table.scalar("arrayDistinct", 1).is(call -> distinct(call.array(0)));
        table.scalar("arrayUniq", 1, MANY).is(call -> Term.cast(Types.UINT32, "list_unique(%s)", zip(call)));
        table.scalar("arrayEnumerate", 1)
                .is(call -> Term.cast(new Type.Array(Types.UINT32), "range(1, len(%s) + 1)", call.array(0)));
        table.scalar("arrayEnumerateUniq", 1, MANY).is(call -> SortedRuns.repeats(zip(call)));
        table.scalar("arrayZip", 1, MANY).is(ArrayFunctions::zip);
        table.scalar("arrayFlatten", 1).anyCase("flatten").is(call -> flatten(call.array(0)));
        table.scalar("arrayCompact", 1, MANY)
                .takesLambda()
                .is(call -> Term.of(
                        HigherOrderFunctions.source(call).type(),
                        "list_filter(%s, lambda x, i: i = 1 OR %2[i] IS DISTINCT FROM %2[i - 1])",
                        HigherOrderFunctions.source(call),
                        call.array(0)));
        table.scalar("arrayIntersect", 1, MANY).is(ArrayFunctions::intersect);
        table.scalar("arrayUnion", 1, MANY).is(call -> firstCopies(concat(call.each(call::array))));
        table.scalar("arrayRemove", 2)
                .anyCase("array_remove")
                .seesNulls()
                .is(call -> Term.of(
                        call.array(0).type(),
                        "list_filter($1, lambda x: NOT coalesce(%s, x IS NULL AND $2 IS NULL))",
                        call.call("equals", Term.of(call.element(0), "x"), call.get(1))
                                .test()));
        table.scalar("initializeAggregation", 2, MANY)
                .seesNulls()
                .is(call -> Aggregates.ofArray(
                        call.constantString(0),
                        call.arguments().stream()
                                .skip(1)
                                .map(value -> call.call("array", value))
                                .toArray(Term[]::new)));
        table.scalar("arrayResize", 2, 3).seesNulls().is(ArrayFunctions::resize);
        table.scalar("arrayWithConstant", 2)
                .seesNulls()
                .is(call -> Term.of(
                        new Type.Array(call.type(1).plain()),
                        "CASE WHEN %s < 0 THEN %s ELSE list_transform(range(%s), lambda x: $2) END",
                        call.integer(0),
                        Primitive.failure(TOO_LARGE_ARRAY_SIZE, "The size of an array cannot be negative"),
                        Allocations.of(
                                Primitive.of("least($1, 9223372036854775807)"), Allocations.sizeOf(call.get(1)))));
        table.scalar("range", 1, 3).is(ArrayFunctions::range);
        table.scalar("arrayStringConcat", 1, 2)
                .anyCase("array_to_string")
                .readsCharacters()
                .is(call -> Term.of(
                        Types.STRING,
                        "coalesce(array_to_string(%s, %s), '')",
                        Casts.to(call.array(0), new Type.Array(Types.STRING.orNull())),
                        call.size() > 1 ? call.constantString(1) : ""));
        table.scalar("arrayReduce", 2, MANY)
                .is(call -> Aggregates.ofArray(
                        call.constantString(0),
                        IntStream.range(1, call.size()).mapToObj(call::array).toArray(Term[]::new)));
        Stream.of(
                        Types.INT8,
                        Types.INT16,
                        Types.INT32,
                        Types.INT64,
                        Types.UINT8,
                        Types.UINT16,
                        Types.UINT32,
                        Types.UINT64,
                        Types.FLOAT32,
                        Types.FLOAT64,
                        Types.STRING,
                        Types.DATE,
                        Types.DATE_TIME)
                .forEach(type -> table.scalar("emptyArray" + type, 0).is(call -> Term.defaultOf(new Type.Array(type))));
    }

    /** A NULL offset is the start, and a NULL length reaches to the end. */
    private static Term slice(Invocation call) {
        if (call.type(0).base() == Types.NOTHING) {
            return Term.constant(Types.NULL, null);
        }
        Term offset = orElse(call, 1, 1);
        Term length = call.size() > 2 ? orElse(call, 2, Integer.MAX_VALUE) : null;
        return Term.of(
                call.array(0).type(),
                "list_select($1, %s)",
                new Slice(offset, length, Primitive.of("len($1)")).places());
    }

    private static Term orElse(Invocation call, int index, long absent) {
        Term number = call.get(index, type -> Types.isInteger(type) || type.base() == Types.NOTHING, "an integer");
        return number.type().isNullable()
                ? Term.of(Types.INT64, "coalesce(%s, %s)", Casts.to(number, Types.INT64.orNull()), absent)
                : Casts.to(number, Types.INT64);
    }

    private static Term element(Invocation call, boolean orNull) {
        Term index = call.get(1);
        Type type;
        Primitive found;
        if (call.type(0).plain() instanceof Type.Mapping map) {
            type = map.value();
            found = Primitive.of(
                    "list_filter(%s, lambda x: %s)[1].f2",
                    call.get(0),
                    call.call("equals", Term.of(map.key(), "x.f1"), index).test());
        } else {
            type = call.element(0);
            call.get(1, each -> Types.isInteger(each) || each.base() == Types.NOTHING, "an integer");
            found = Primitive.of("list_extract(%s, TRY_CAST(%s AS BIGINT))", call.get(0), index);
        }
        Type result = type.plain().orNullIf(orNull);
        Term value = orNull && result instanceof Type.Tuple
                ? CompositeFunctions.orNulls(Term.of(result, found))
                : Term.of(result, found).orDefault(result);
        return index.type().isNullable() && result.canBeNull()
                ? Term.of(result.orNull(), "CASE WHEN %s IS NOT NULL THEN %s END", index, value)
                : value;
    }

    /** The place of the first equal element, or NULL. NULL equals NULL here, and a Map stands for its keys. */
    private static Primitive position(Invocation call) {
        Term array = call.type(0).plain() instanceof Type.Mapping ? call.call("mapKeys", call.get(0)) : call.array(0);
        Type element = ((Type.Array) array.type().plain()).element();
        Term sought = call.get(1);
        if (sought.constant() != null && sought.type() == Types.STRING && element.base() instanceof Type.Enumeration) {
            sought = Casts.to(sought, element);
        }
        Type common = ComparisonFunctions.commonType(element, sought.type());
        return Primitive.of("list_position(%s, %s)", Casts.to(array, new Type.Array(common)), Casts.to(sought, common));
    }

    /** DuckDB's tests pass over NULL, so whether each array has one is asked apart. */
    private static Term among(Invocation call, String function, String withNulls) {
        Type common = new Type.Array(ComparisonFunctions.commonType(call.element(0), call.element(1)));
        Primitive test = Primitive.call(function, Casts.to(call.get(0), common), Casts.to(call.get(1), common));
        IntFunction<Primitive> hasNull = i -> Primitive.of("list_position(%s, NULL) IS NOT NULL", call.get(i));
        return call.element(1).isNullable()
                ? Term.condition(withNulls, test, hasNull.apply(0), hasNull.apply(1))
                : Term.condition(test);
    }

    static Term concat(List<Term> arrays) {
        Type type = Supertypes.of(arrays.stream().map(Term::type).toList());
        List<Term> parts = arrays.stream().map(array -> Casts.to(array, type)).toList();
        return parts.size() > MAX_CHAINED_ARRAYS
                ? Term.of(type, "flatten([%s])", parts)
                : Term.of(type, Operator.CONCAT.of(parts));
    }

    /** The array's distinct elements in the order of their first occurrence, without NULL. */
    private static Term distinct(Term array) {
        Type element = ((Type.Array) array.type()).element();
        return firstCopies(
                element.isNullable()
                        ? Term.of(new Type.Array(element.base()), "list_filter(%s, lambda x: x IS NOT NULL)", array)
                        : array.as(new Type.Array(element.base())));
    }

    private static Term firstCopies(Term array) {
        return SortedRuns.firstCopies(array);
    }

    private static Term zip(Invocation call) {
        return Composites.zip(call.each(call::array));
    }

    private static Term flatten(Term array) {
        Type element = ((Type.Array) array.type()).element();
        return element instanceof Type.Array ? flatten(Term.of(element, "flatten(%s)", array)) : array;
    }

    private static Term intersect(Invocation call) {
        Type type =
                Supertypes.of(call.each(call::array).stream().map(Term::type).toList());
        boolean nullable = call.each(call::element).stream().allMatch(Type::isNullable);
        Term kept = firstCopies(Casts.to(call.get(0), type));
        for (Term other : call.arguments().subList(1, call.size())) {
            kept = kept.let(all -> SortedRuns.matching(all, all, Casts.to(other, type), true));
        }
        Term common =
                kept.as(new Type.Array(((Type.Array) type).element().base().orNullIf(nullable)));
        // The result has the narrowest of the integer types, which must hold whatever they share.
        List<Type> elements = call.each(i -> call.element(i).base());
        if (!elements.stream().allMatch(Type.Int.class::isInstance)) {
            return common;
        }
        List<Type.Int> integers = elements.stream().map(Types::asInt).toList();
        int bits = integers.stream().mapToInt(Type.Int::bits).min().orElseThrow();
        Type narrowest = new Type.Int(bits, integers.stream().allMatch(Type.Int::signed));
        return Casts.to(common, new Type.Array(narrowest.orNullIf(nullable)));
    }

    private static Term resize(Invocation call) {
        Term filler = call.size() > 2 ? call.get(2) : Term.defaultOf(call.element(0));
        Type element = Supertypes.of(List.of(call.element(0), filler.type()));
        Term wanted = Casts.to(call.integer(1), Types.INT64);
        Primitive size = Primitive.of(
                "(sign(%s) * %s)", wanted, Allocations.of(Primitive.call("abs", wanted), Allocations.sizeOf(filler)));
        return Term.of(
                new Type.Array(element),
                "list_transform(CASE WHEN %1 < 0 THEN range(len($1) + %1 + 1, len($1) + 1) ELSE range(1, %1 + 1) END, "
                        + "lambda i: CASE WHEN i BETWEEN 1 AND len($1) THEN %2[i] ELSE %3 END)",
                size,
                Casts.to(call.get(0), new Type.Array(element)),
                Casts.to(filler, element));
    }

    private static Term range(Invocation call) {
        List<Term> given =
                call.each(i -> call.type(i) == Types.IPV4 ? call.get(i).as(Types.UINT32) : call.integer(i));
        Primitive start = Primitive.of(call.size() > 1 ? "$1::BIGINT" : "0");
        Primitive end = Primitive.of(call.size() > 1 ? "$2::BIGINT" : "$1::BIGINT");
        Primitive step = Primitive.of(call.size() > 2 ? "$3::BIGINT" : "1");
        // A short range is spared the tests of its size.
        return Term.cast(
                new Type.Array(Supertypes.ofTerms(given)),
                "CASE WHEN %3 > 0 AND %2 BETWEEN 0 AND 1024 AND %1 BETWEEN 0 AND 1024 THEN range(%2, %1, %3) WHEN (%1::DOUBLE - %2) / %3 <= %4 AND %6 IS NOT NULL THEN range(%2, %1, %3) ELSE %5 END",
                end,
                start,
                step,
                MAX_RANGE_SIZE,
                Primitive.failure(
                        ARGUMENT_OUT_OF_BOUND,
                        "range() needs a step other than 0, and makes at most " + MAX_RANGE_SIZE + " elements"),
                Allocations.of(
                        Primitive.of(
                                "coalesce(CASE WHEN (%1::DOUBLE - %2) / %3 BETWEEN 0 AND %4 THEN (%1::DOUBLE - %2) / %3 END, 0)",
                                end, start, step, MAX_RANGE_SIZE),
                        16));
    }
}
