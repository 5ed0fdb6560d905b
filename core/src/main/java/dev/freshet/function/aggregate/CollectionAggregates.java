package dev.freshet.function.aggregate;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.cast.Ordering;
import dev.freshet.function.cast.Zeros;
import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.scalar.CompositeFunctions;
import dev.freshet.function.scalar.Runs;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Aggregates that give arrays and maps. */
public final class CollectionAggregates {
    /** A state of topK(k) keeps this many candidates for each of the k, and at least {@link #FEWEST_CANDIDATES}. */
    private static final int CANDIDATES_FOR_EACH = 10;

    private static final int FEWEST_CANDIDATES = 1000;

    private CollectionAggregates() {}

    public static void declare(Functions.Registry table) {
        table.aggregate("groupArray")
                .anyCase("array_agg")
                .takesParameters()
                .isNeverNull()
                .is(call -> collect(call, false, "$1"));
        table.aggregate("groupUniqArray")
                .takesParameters()
                .isNeverNull()
                .is(call -> collect(call, true, "list_sort(list_distinct($1))"));
        table.aggregate("groupArraySorted")
                .takesParameters()
                .isNeverNull()
                .is(call -> collect(call, false, sorted(call.arguments().type(0))));
        table.aggregate("topK").takesParameters().isNeverNull().is(call -> top(call, Term.constant(Types.INT64, 1L)));
        table.aggregate("topKWeighted")
                .takes(2, 2)
                .takesParameters()
                .isNeverNull()
                .is(call -> top(call, Casts.to(call.arguments().integer(1), Types.INT64)));
        for (String function : List.of("sum", "min", "max")) {
            for (String suffix : List.of("Map", "MappedArrays")) {
                table.aggregate(function + suffix)
                        .takes(1, ScalarFunction.MANY)
                        .isNeverNull()
                        .is(call -> byKey(call.arguments(), function));
            }
        }
    }

    private static String sorted(Type element) {
        Term key = Ordering.key(Term.of(element, "x"));
        return key.sql().equals("x")
                ? "list_sort($1)"
                : "list_select($1, list_grade_up(list_transform($1, lambda x: %s)))".formatted(key);
    }

    private static long size(AggregateFunction.Call call, long absent) {
        call.parameters().requireCount(0, 2);
        long size = call.parameters().size() == 0 ? absent : call.parameters().constantLong(0);
        if (size < 1) {
            throw new QueryException(
                    BAD_ARGUMENTS, "The parameter of " + call.arguments().name() + " must be at least 1");
        }
        return size;
    }

    private static Aggregation collect(AggregateFunction.Call call, boolean distinct, String tidy) {
        String limited = call.parameters().size() == 0 ? tidy : tidy + "[1:" + size(call, 1) + "]";
        Accumulator list = Accumulator.collecting(
                distinct
                        ? Zeros.unsigned(call.arguments().get(0))
                        : call.arguments().get(0),
                distinct,
                limited);
        return Aggregation.of(tidy.equals("$1") ? list.inOrder() : list, values -> values);
    }

    /**
     * SQL that turns a list of tuples, {@code $1}, into one tuple for each first field, in its order.
     */
    private static String grouped(Type.Tuple entry, String function) {
        List<String> fields = new ArrayList<>(List.of("run[1].f1"));
        for (int i = 1; i < entry.fields().size(); i++) {
            Type type = entry.fields().get(i);
            String reduced = "list_%s(list_transform(run, lambda e: e.%s))".formatted(function, SqlTypes.field(i));
            fields.add(
                    function.equals("sum")
                            ? NumberConversions.to(
                                            Term.of(
                                                    Accumulator.sum(Term.of(type, ""))
                                                            .type(),
                                                    reduced),
                                            type.base())
                                    .sql()
                            : reduced);
        }
        return Runs.byFirstField(sorted(entry), SqlLiterals.struct(fields));
    }

    private static Aggregation top(AggregateFunction.Call call, Term weight) {
        long wanted = size(call, 10);
        Term entry =
                call.arguments().call("tuple", Zeros.unsigned(call.arguments().get(0)), weight);
        String heaviestFirst =
                "list_transform([%s], lambda g: list_select(g, list_grade_up(list_transform(g, lambda e: -e.f2))))[1][1:%d]"
                        .formatted(
                                grouped((Type.Tuple) entry.type(), "sum"),
                                Math.max(FEWEST_CANDIDATES, wanted * CANDIDATES_FOR_EACH));
        return Aggregation.of(
                Accumulator.collecting(entry, false, heaviestFirst),
                entries -> Term.of(
                        new Type.Array(call.arguments().type(0)),
                        "list_transform(%s[1:%s], lambda e: e.f1)",
                        entries,
                        wanted));
    }

    /** Takes a Map; or arrays of keys and of values, as such or in a tuple, in which case keys that sum to zero are left out. */
    private static Aggregation byKey(Invocation arguments, String function) {
        boolean isMap = arguments.size() == 1 && arguments.type(0) instanceof Type.Mapping;
        Term[] arrays = arguments.type(0) instanceof Type.Tuple tuple
                ? IntStream.range(0, tuple.fields().size())
                        .mapToObj(i -> CompositeFunctions.field(arguments.get(0), i))
                        .toArray(Term[]::new)
                : arguments.arguments().toArray(Term[]::new);
        if (!isMap && arrays.length < 2) {
            throw arguments.illegal(0, "a Map, or arrays of keys and of values");
        }
        Term given =
                isMap ? arguments.get(0).as(SqlTypes.layout(arguments.type(0))) : arguments.call("arrayZip", arrays);
        List<Type> fields = new ArrayList<>(((Type.Tuple) ((Type.Array) given.type()).element()).fields());
        for (int i = 1; i < fields.size() && function.equals("sum"); i++) {
            if (!Types.isNumber(fields.get(i))) {
                throw arguments.illegalTypes();
            }
            fields.set(
                    i,
                    BasicAggregates.sumType(fields.get(i))
                            .orNullIf(fields.get(i).isNullable()));
        }
        Type.Tuple entry = new Type.Tuple(fields);
        String tidy = "list_transform([coalesce(flatten($1), [])], lambda m: %s)[1]"
                .formatted(grouped(entry, function).replace("$1", "m"));
        Accumulator accumulator = new Accumulator(
                Accumulator.Kind.OTHER,
                new Type.Array(entry),
                Accumulator.ANY_ORDER,
                List.of(Casts.to(given, new Type.Array(entry))),
                false,
                null,
                tidy,
                "list($1)",
                tidy);
        return Aggregation.of(accumulator, entries -> {
            if (isMap) {
                return entries.as(new Type.Mapping(fields.get(0), fields.get(1)));
            }
            // As in ClickHouse, a Nullable sum keeps its key even at zero, and a NULL that stays becomes the default.
            String kept = !function.equals("sum")
                    ? entries.sql()
                    : IntStream.range(1, fields.size())
                            .mapToObj(i ->
                                    "e." + SqlTypes.field(i) + (fields.get(i).isNullable() ? " IS NOT NULL" : " <> 0"))
                            .collect(joining(" OR ", "list_filter(" + entries + ", lambda e: ", ")"));
            return Term.of(
                    new Type.Tuple(fields.stream()
                            .<Type>map(field -> new Type.Array(field.base()))
                            .toList()),
                    SqlLiterals.struct(IntStream.range(0, fields.size())
                            .mapToObj(i -> "list_transform(%s, lambda e: %s)"
                                    .formatted(
                                            kept,
                                            Casts.forStorage(
                                                    Term.of(fields.get(i), "e." + SqlTypes.field(i)),
                                                    fields.get(i).base())))
                            .toList()));
        });
    }
}
