package dev.freshet.function.aggregate;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.cast.Ordering;
import dev.freshet.function.cast.SignedZeros;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.SortedRuns;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Aggregates that give arrays and maps. */
final class CollectionAggregates {
    /** A state of topK(k) keeps this many candidates for each of the k, and at least {@link #MIN_CANDIDATES}. */
    private static final int CANDIDATES_FOR_EACH = 10;

    private static final int MIN_CANDIDATES = 1000;

    private CollectionAggregates() {}

    static void declare(Functions.Registry table) {
        table.aggregate("groupArray")
                .anyCase("array_agg")
                .takesParameters()
                .isNeverNull()
                .is(call -> collect(call, Reduction.LIST, Primitive.Argument.FIRST));
        table.aggregate("array_concat_agg")
                .anyCase()
                .isNeverNull()
                .is(call -> Aggregation.of(
                        Accumulator.concatenating(
                                Reduction.LIST, call.arguments().array(0), Primitive.Argument.FIRST),
                        values -> values));
        table.aggregate("groupUniqArray")
                .takesParameters()
                .isNeverNull()
                .is(call -> collect(call, Reduction.SET, Primitive.of("list_sort(list_distinct($1))")));
        table.aggregate("groupArraySorted")
                .takesParameters()
                .isNeverNull()
                .is(call -> collect(call, Reduction.BAG, sorted(call.arguments().type(0))));
        table.aggregate("topK").takesParameters().isNeverNull().is(call -> top(call, Term.constant(Types.INT64, 1L)));
        table.aggregate("topKWeighted", 2, 2)
                .takesParameters()
                .isNeverNull()
                .is(call -> top(call, Casts.to(call.arguments().integer(1), Types.INT64)));
        for (String function : List.of("sum", "min", "max")) {
            for (String suffix : List.of("Map", "MappedArrays")) {
                table.aggregate(function + suffix, 1, Invocation.MANY)
                        .isNeverNull()
                        .is(call -> byKey(call.arguments(), function, true, entries -> entries));
            }
        }
        table.aggregate("sumMapWithOverflow", 1, Invocation.MANY)
                .isNeverNull()
                .is(call -> byKey(call.arguments(), "sum", false, entries -> entries));
        Map.of("sumMapFiltered", true, "sumMapFilteredWithOverflow", false)
                .forEach((name, widens) -> table.aggregate(name, 1, Invocation.MANY)
                        .takesParameters()
                        .isNeverNull()
                        .is(call -> {
                            call.parameters().requireCount(1, 1);
                            Term keys = Term.constant(
                                    call.parameters().array(0).type(),
                                    call.parameters().constant(0));
                            return byKey(
                                    call.arguments(),
                                    "sum",
                                    widens,
                                    entries -> Term.of(
                                            entries.type(),
                                            "list_filter(%s, lambda entry: %s)",
                                            entries,
                                            call.arguments()
                                                    .call(
                                                            "has",
                                                            keys,
                                                            Term.of(Composites.element(entries), "entry")
                                                                    .field(0))
                                                    .test()));
                        }));
    }

    /** The list {@code $1} in ClickHouse's order. */
    private static Primitive sorted(Type element) {
        Term keys = Composites.map(Term.of(new Type.Array(element), "$1"), element, "x", Ordering::key);
        return keys.value().equals(Primitive.Argument.FIRST)
                ? Primitive.of("list_sort($1)")
                : Primitive.of("list_select($1, list_grade_up(%s))", keys);
    }

    static long size(AggregateFunction.Call call, long absent) {
        call.parameters().requireCount(0, 2);
        long size = call.parameters().size() == 0 ? absent : call.parameters().constantLong(0);
        if (size < 1) {
            throw new QueryException(
                    BAD_ARGUMENTS, "The parameter of " + call.arguments().name() + " must be at least 1");
        }
        return size;
    }

    private static Aggregation collect(AggregateFunction.Call call, Reduction reduction, Primitive tidy) {
        Primitive limited =
                call.parameters().size() == 0 ? tidy : Primitive.call("array_slice", tidy, 1, size(call, 1));
        Term value = call.arguments().get(0);
        return Aggregation.of(
                Accumulator.collecting(
                        reduction, reduction == Reduction.SET ? SignedZeros.unsigned(value) : value, limited),
                values -> values);
    }

    /** Turns a list of tuples, {@code $1}, into one tuple for each first field, in that field's order. */
    static Primitive grouped(Type.Tuple entry, String function) {
        List<Primitive> fields = new ArrayList<>(List.of(Primitive.of("run[1].f1")));
        for (Term field : Term.of(entry, "e").fields().subList(1, entry.fields().size())) {
            Primitive reduced = Primitive.of("list_" + function + "(list_transform(run, lambda e: %s))", field);
            fields.add(
                    function.equals("sum")
                            ? NumberConversions.to(
                                            Term.of(Accumulator.sum(field).type(), reduced),
                                            field.type().base())
                                    .value()
                            : reduced);
        }
        return SortedRuns.byFirstField(sorted(entry), Primitive.tuple(fields));
    }

    private static Aggregation top(AggregateFunction.Call call, Term weight) {
        long wanted = size(call, 10);
        Term entry = call.arguments()
                .call("tuple", SignedZeros.unsigned(call.arguments().get(0)), weight);
        Primitive heaviestFirst = Primitive.of(
                "array_slice(let(g, %s, list_select(g, list_grade_up(list_transform(g, lambda e: -e.f2)))), 1, %s)",
                grouped((Type.Tuple) entry.type(), "sum"), Math.max(MIN_CANDIDATES, wanted * CANDIDATES_FOR_EACH));
        return Aggregation.of(
                Accumulator.collecting(Reduction.TALLY, entry, heaviestFirst),
                entries -> Term.of(
                        new Type.Array(call.arguments().type(0)),
                        "list_transform(array_slice(%s, 1, %s), lambda e: e.f1)",
                        entries,
                        wanted));
    }

    /** Takes a Map; or arrays of keys and of values, as such or in a tuple, in which case keys that sum to zero are left out. */
    private static Aggregation byKey(
            Invocation arguments, String function, boolean widens, UnaryOperator<Term> wanted) {
        boolean isMap = arguments.size() == 1 && arguments.type(0) instanceof Type.Mapping;
        List<Term> arrays =
                arguments.type(0) instanceof Type.Tuple ? arguments.get(0).fields() : arguments.arguments();
        if (!isMap && arrays.size() < 2) {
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
                    widens
                            ? Accumulator.sumType(fields.get(i))
                                    .orNullIf(fields.get(i).isNullable())
                            : fields.get(i));
        }
        Type.Tuple entry = new Type.Tuple(fields);
        Accumulator accumulator = Accumulator.concatenating(
                function.equals("sum") ? Reduction.TALLY : Reduction.BAG,
                Casts.to(wanted.apply(given), new Type.Array(entry)),
                grouped(entry, function));
        return Aggregation.of(accumulator, entries -> {
            if (isMap) {
                return entries.as(new Type.Mapping(fields.get(0), fields.get(1)));
            }
            // As in ClickHouse, a Nullable sum keeps its key even at zero, and a NULL that stays becomes the default.
            List<Term> parts = Term.of(entry, "e").fields();
            List<Primitive> remains = parts.stream()
                    .skip(1)
                    .map(part -> Primitive.of(part.type().isNullable() ? "%s IS NOT NULL" : "%s <> 0", part))
                    .toList();
            Primitive kept = function.equals("sum")
                    ? Primitive.of("list_filter(%s, lambda e: %s)", entries, Operator.OR.of(remains))
                    : entries.value();
            return Term.tuple(parts.stream()
                    .map(part -> Casts.forStorage(part, part.type().base()))
                    .map(part -> Term.of(new Type.Array(part.type()), "list_transform(%s, lambda e: %s)", kept, part))
                    .toList());
        });
    }
}
