package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH;
import static java.util.stream.Collectors.joining;

import dev.freshet.function.Aggregates;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Functions on arrays that take no lambda. An index out of range gives the element type's default. */
public final class ArrayFunctions {
    private static final long LONGEST_RANGE = 500_000_000;

    private ArrayFunctions() {}

    public static void declare(Functions.Registry table) {
        table.scalar("arrayElement").takes(2).seesNulls().is(call -> element(call, false));
        table.scalar("arrayElementOrNull").takes(2).seesNulls().is(call -> element(call, true));
        table.scalar("has").takes(2).seesNulls().is(call -> Term.condition("%s IS NOT NULL", position(call)));
        table.scalar("indexOf")
                .takes(2)
                .seesNulls()
                .is(call -> Term.cast(Types.UINT64, "coalesce(%s, 0)", position(call)));
        table.scalar("countEqual")
                .takes(2)
                .seesNulls()
                .is(call -> Term.cast(
                        Types.UINT64,
                        "len(list_filter(%s, lambda x: %s))",
                        call.array(0),
                        call.call("isNotDistinctFrom", Term.of(call.element(0), "x"), call.get(1))
                                .test()));
        table.scalar("hasAny").takes(2).is(call -> among(call, "list_has_any(%1$s, %2$s)", " OR (%s AND %s)"));
        table.scalar("hasAll").takes(2).is(call -> among(call, "list_has_all(%1$s, %2$s)", " AND (%s OR NOT %s)"));
        table.scalar("arrayConcat").takes(1, ScalarFunction.MANY).is(call -> concat(arrays(call)));
        table.scalar("arrayPushBack")
                .takes(2)
                .seesNulls()
                .is(call -> concat(List.of(call.array(0), call.call("array", call.get(1)))));
        table.scalar("arrayPushFront")
                .takes(2)
                .seesNulls()
                .is(call -> concat(List.of(call.call("array", call.get(1)), call.array(0))));
        table.scalar("arrayPopBack")
                .takes(1)
                .is(call -> Term.of(call.type(0), "list_slice(%s, 1, greatest(len($1) - 1, 0))", call.array(0)));
        table.scalar("arrayPopFront")
                .takes(1)
                .is(call -> Term.of(call.type(0), "list_slice(%s, 2, -1)", call.array(0)));
        table.scalar("arraySlice").takes(2, 3).seesNulls().is(ArrayFunctions::slice);
        table.scalar("arrayReverse").takes(1).is(call -> Term.of(call.type(0), "list_reverse(%s)", call.array(0)));
        table.scalar("arrayDistinct").takes(1).is(call -> distinct(call.array(0)));
        table.scalar("arrayUniq")
                .takes(1, ScalarFunction.MANY)
                .is(call -> Term.cast(Types.UINT32, "list_unique(%s)", zip(call)));
        table.scalar("arrayEnumerate")
                .takes(1)
                .is(call -> Term.cast(new Type.Array(Types.UINT32), "range(1, len(%s) + 1)", call.array(0)));
        table.scalar("arrayEnumerateUniq").takes(1, ScalarFunction.MANY).is(call -> Runs.repeats(zip(call)));
        table.scalar("arrayZip").takes(1, ScalarFunction.MANY).is(ArrayFunctions::zip);
        table.scalar("arrayFlatten").anyCase("flatten").takes(1).is(call -> flatten(call.array(0)));
        table.scalar("arrayCompact")
                .takes(1)
                .is(call -> Term.of(
                        call.type(0),
                        "list_filter(%s, lambda x, i: i = 1 OR x IS DISTINCT FROM $1[i - 1])",
                        call.array(0)));
        table.scalar("arrayIntersect").takes(1, ScalarFunction.MANY).is(ArrayFunctions::intersect);
        table.scalar("arrayResize").takes(2, 3).seesNulls().is(ArrayFunctions::resize);
        table.scalar("arrayWithConstant")
                .takes(2)
                .seesNulls()
                .is(call -> Term.of(
                        new Type.Array(call.type(1).plain()),
                        "list_transform(%s, lambda x: %s)",
                        call.call("range", call.integer(0)),
                        call.get(1)));
        table.scalar("range").takes(1, 3).is(ArrayFunctions::range);
        table.scalar("arrayStringConcat")
                .anyCase("array_to_string")
                .takes(1, 2)
                .readsCharacters()
                .is(call -> Term.of(
                        Types.STRING,
                        "coalesce(array_to_string(%s, %s), '')",
                        Casts.to(call.array(0), new Type.Array(Types.STRING.orNull())),
                        SqlLiterals.string(call.size() > 1 ? call.constantString(1) : "")));
        table.scalar("arrayReduce").takes(2).is(call -> Aggregates.ofArray(call.constantString(0), call.array(1)));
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
                .forEach(type ->
                        table.scalar("emptyArray" + type).takes(0).is(call -> Term.defaultOf(new Type.Array(type))));
    }

    /** A NULL offset is the start, and a NULL length reaches to the end. */
    private static Term slice(Invocation call) {
        if (call.type(0).base() == Types.NOTHING) {
            return Term.constant(Types.NULL, null);
        }
        Term offset = orElse(call, 1, 1);
        Term length = call.size() > 2 ? orElse(call, 2, Integer.MAX_VALUE) : null;
        return Term.of(call.array(0).type(), "list_select($1, %s)", Slices.places(offset, length, "len($1)"));
    }

    private static Term orElse(Invocation call, int index, long absent) {
        Term number = call.get(index, type -> Types.isInteger(type) || type.base() == Types.NOTHING, "an integer");
        return number.type().isNullable()
                ? Term.of(Types.INT64, "coalesce(%s, %s)", Casts.to(number, Types.INT64.orNull()), absent)
                : Casts.to(number, Types.INT64);
    }

    private static List<Term> arrays(Invocation call) {
        return IntStream.range(0, call.size()).mapToObj(call::array).toList();
    }

    private static Term element(Invocation call, boolean orNull) {
        Term index = call.get(1);
        Type type;
        String found;
        if (call.type(0).plain() instanceof Type.Mapping map) {
            type = map.value();
            found = "list_filter(%s, lambda x: %s)[1].f2"
                    .formatted(
                            call.get(0),
                            call.call("equals", Term.of(map.key(), "x.f1"), index)
                                    .test());
        } else {
            type = call.element(0);
            call.get(1, each -> Types.isInteger(each) || each.base() == Types.NOTHING, "an integer");
            found = "list_extract(%s, TRY_CAST(%s AS BIGINT))".formatted(call.get(0), index);
        }
        Type result = type.plain().orNullIf(orNull);
        Term value = orNull && result instanceof Type.Tuple
                ? CompositeFunctions.orNulls(Term.of(result, "%s", found))
                : Term.of(result, "coalesce(%s, %s)", found, Term.defaultOf(result));
        return index.type().isNullable() && result.canBeNull()
                ? Term.of(result.orNull(), "(CASE WHEN %s IS NOT NULL THEN %s END)", index, value)
                : value;
    }

    /** SQL for the place of the first equal element, or NULL. NULL equals NULL here, and a Map stands for its keys. */
    private static String position(Invocation call) {
        Term array = call.type(0).plain() instanceof Type.Mapping ? call.call("mapKeys", call.get(0)) : call.array(0);
        Type element = ((Type.Array) array.type().plain()).element();
        Term sought = call.get(1);
        if (sought.constant() != null && sought.type() == Types.STRING && element.base() instanceof Type.Enumeration) {
            sought = Casts.to(sought, element);
        }
        Type common = ComparisonFunctions.commonType(element, sought.type());
        return "list_position(%s, %s)".formatted(Casts.to(array, new Type.Array(common)), Casts.to(sought, common));
    }

    /** DuckDB's tests pass over NULL, so whether each array has one is asked apart. */
    private static Term among(Invocation call, String test, String ofNulls) {
        Type common = new Type.Array(ComparisonFunctions.commonType(call.element(0), call.element(1)));
        String nulls = call.element(1).isNullable()
                ? ofNulls.formatted("list_position($1, NULL) IS NOT NULL", "list_position($2, NULL) IS NOT NULL")
                : "";
        return Term.condition(
                "%s%s", test.formatted(Casts.to(call.get(0), common), Casts.to(call.get(1), common)), nulls);
    }

    static Term concat(List<Term> arrays) {
        Type type = Supertypes.of(arrays.stream().map(Term::type).toList());
        return Term.of(
                type, arrays.stream().map(array -> Casts.to(array, type).sql()).collect(joining(" || ", "(", ")")));
    }

    /** In the order of first occurrence, and without NULL. */
    private static Term distinct(Term array) {
        Type element = ((Type.Array) array.type()).element();
        return firstCopies(
                element.isNullable()
                        ? Term.of(new Type.Array(element.base()), "list_filter(%s, lambda x: x IS NOT NULL)", array)
                        : array.as(new Type.Array(element.base())));
    }

    private static Term firstCopies(Term array) {
        return array.let(all -> Term.of(
                all.type(), "list_where(%s, list_transform(%s, lambda x, i: x = i))", all, Runs.firstPlaces(all)));
    }

    private static Term zip(Invocation call) {
        List<Term> arrays = arrays(call);
        Type type = new Type.Array(new Type.Tuple(
                IntStream.range(0, call.size()).mapToObj(call::element).toList()));
        Term zipped =
                Term.cast(type, "list_zip(%s)", arrays.stream().map(Term::sql).collect(joining(", ")));
        return arrays.size() == 1
                ? zipped
                : Term.of(
                        type,
                        "(CASE WHEN %s THEN %s ELSE %s END)",
                        arrays.stream()
                                .skip(1)
                                .map(array -> "len(%s) = len(%s)".formatted(array, arrays.get(0)))
                                .collect(joining(" AND ")),
                        zipped,
                        SqlLiterals.failure(
                                SIZES_OF_ARRAYS_DONT_MATCH, "Arrays that go in step must have the same size"));
    }

    private static Term flatten(Term array) {
        Type element = ((Type.Array) array.type()).element();
        return element instanceof Type.Array ? flatten(Term.of(element, "flatten(%s)", array)) : array;
    }

    private static Term intersect(Invocation call) {
        Type type = Supertypes.of(arrays(call).stream().map(Term::type).toList());
        boolean nullable =
                IntStream.range(0, call.size()).allMatch(i -> call.element(i).isNullable());
        Term kept = firstCopies(Casts.to(call.get(0), type));
        for (Term other : call.arguments().subList(1, call.size())) {
            kept = kept.let(all -> Runs.matching(all, all, Casts.to(other, type), true));
        }
        Term common =
                kept.as(new Type.Array(((Type.Array) type).element().base().orNullIf(nullable)));
        // The result has the narrowest of the integer types, which must hold whatever they share.
        List<Type> elements = IntStream.range(0, call.size())
                .mapToObj(i -> call.element(i).base())
                .toList();
        if (!elements.stream().allMatch(Type.Int.class::isInstance)) {
            return common;
        }
        Type.Int narrowest =
                Collections.min(elements.stream().map(Types::asInt).toList(), Comparator.comparing(Type.Int::bits));
        return Casts.to(
                common,
                new Type.Array(new Type.Int(
                                narrowest.bits(),
                                elements.stream()
                                        .allMatch(each -> Types.asInt(each).signed()))
                        .orNullIf(nullable)));
    }

    private static Term resize(Invocation call) {
        Term filler = call.size() > 2 ? call.get(2) : Term.defaultOf(call.element(0));
        Type element = Supertypes.of(List.of(call.element(0), filler.type()));
        Term size = Casts.to(call.integer(1), Types.INT64);
        return Term.of(
                new Type.Array(element),
                "list_transform(CASE WHEN %s < 0 THEN range(len($1) + %s + 1, len($1) + 1) ELSE range(1, %s + 1) END, "
                        + "lambda i: CASE WHEN i BETWEEN 1 AND len($1) THEN %s[i] ELSE %s END)",
                size,
                size,
                size,
                Casts.to(call.get(0), new Type.Array(element)),
                Casts.to(filler, element));
    }

    private static Term range(Invocation call) {
        List<Term> given =
                IntStream.range(0, call.size()).mapToObj(call::integer).toList();
        List<String> bounds = given.stream().map(term -> term + "::BIGINT").toList();
        String start = call.size() > 1 ? bounds.get(0) : "0";
        String end = bounds.get(Math.min(1, call.size() - 1));
        String step = call.size() > 2 ? bounds.get(2) : "1";
        return Term.cast(
                new Type.Array(Supertypes.ofTerms(given)),
                "CASE WHEN (%s::DOUBLE - %s) / %s <= %s THEN range(%s, %s, %s) ELSE %s END",
                end,
                start,
                step,
                LONGEST_RANGE,
                start,
                end,
                step,
                SqlLiterals.failure(
                        ARGUMENT_OUT_OF_BOUND,
                        "range() needs a step other than 0, and makes at most " + LONGEST_RANGE + " elements"));
    }
}
