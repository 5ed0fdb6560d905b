package dev.freshet.function;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.SortedRuns;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The combinators that keep a state of the inner function for each of several keys: -Map, -ForEach, -ArgMin, -ArgMax and -Resample. */
final class KeyedCombinators {
    /** Each bucket has accumulators of its own. */
    private static final int MAX_BUCKETS = 1000;

    private KeyedCombinators() {}

    static Aggregation map(String inner, AggregateFunction.Call call) {
        call.arguments().requireCount(1, 1);
        Term map = call.arguments().get(0, type -> type.plain() instanceof Type.Mapping, "a Map");
        Type.Mapping type = (Type.Mapping) map.type().plain();
        Term entries = Composites.map(
                map.as(type.entries()),
                type.entries().element(),
                "pair",
                pair -> Term.tuple(List.of(pair.field(0), Term.tuple(List.of(pair.field(1))))));
        Aggregation each = forOneKey(inner, call, List.of(type.value()));
        return Aggregation.of(
                states(each, entries, "%s"),
                states -> Composites.map(
                                states,
                                Composites.element(states),
                                "keyed",
                                entry -> Term.tuple(List.of(entry.field(0), value(each, entry))))
                        .as(new Type.Mapping(type.key(), each.finish().type())));
    }

    static Aggregation forEach(String inner, AggregateFunction.Call call) {
        Invocation arguments = call.arguments();
        arguments.requireCount(1, Invocation.MANY);
        Term rows = Composites.zip(arguments.each(arguments::array));
        Term entry = Term.tuple(List.of(Term.of(Types.INT64, "place"), Term.of(Composites.element(rows), "pair")));
        Term entries = Term.of(new Type.Array(entry.type()), "list_transform(%s, lambda pair, place: %s)", rows, entry);
        Aggregation each = forOneKey(inner, call, arguments.each(arguments::element));
        return Aggregation.of(
                states(each, entries, "%s"),
                states -> Composites.map(states, Composites.element(states), "keyed", state -> value(each, state)));
    }

    /** Aggregates only the rows whose last argument is the least, or the greatest. */
    static Aggregation atExtreme(String inner, AggregateFunction.Call call, boolean greatest) {
        Invocation arguments = call.arguments();
        arguments.requireCount(1, Invocation.MANY);
        int last = arguments.size() - 1;
        Term key = arguments.get(last);
        Term row = Term.tuple(withoutNull(arguments).subList(0, last));
        Term entry = Term.tuple(List.of(key.as(key.type().base()), row));
        Aggregation each = forOneKey(inner, call, ((Type.Tuple) row.type()).fields());
        Accumulator best = states(
                each,
                Term.of(new Type.Array(entry.type()), "[%s]", entry),
                greatest ? "array_slice(%s, -1, -1)" : "array_slice(%s, 1, 1)");
        Term counts = Term.condition(
                "%s AND %s",
                hasNoNull(arguments).test(), Primitive.of(Types.isFloat(key.type()) ? "NOT isnan(%s)" : "true", key));
        return Aggregation.of(best.onlyIf(counts), states -> {
            Term result = Term.of(Composites.element(states), "%s[1]", states).named(state -> value(each, state));
            Type type = result.type().orNullIf(arguments.types().stream().anyMatch(Type::isNullable));
            return type.isNullable() ? Term.of(type, "CASE WHEN len(%s) > 0 THEN %s END", states, result) : result;
        });
    }

    /** DuckDB's time to plan lambdas multiplies with their depth, and more levels of keys would take it minutes. */
    private static void refuseNesting(String inner) {
        if (inner.matches(".*(Map|ForEach|ArgMin|ArgMax|Resample).*")) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "Only one of -Map, -ForEach, -ArgMin, -ArgMax and -Resample is supported in a function");
        }
    }

    private static Aggregation forOneKey(String inner, AggregateFunction.Call call, List<Type> arguments) {
        refuseNesting(inner);
        return Aggregates.ofTuples(inner, call, arguments);
    }

    /** The arguments for an inner function that is given only the rows for which {@link #hasNoNull} is true. */
    private static List<Term> withoutNull(Invocation arguments) {
        return arguments.each(i -> arguments
                .get(i)
                .as(
                        arguments.type(i).equals(Types.NULL)
                                ? Types.NULL
                                : arguments.type(i).base()));
    }

    private static Term hasNoNull(Invocation arguments) {
        return Term.condition(Operator.AND.of(arguments.each(i -> Operator.IS_NOT_NULL.of(arguments.get(i)))));
    }

    private static Term value(Aggregation each, Term entry) {
        return Aggregates.finishStored(each, entry.field(1));
    }

    /**
     * The accumulator of a list with a key and a state for each key, in the keys' order.
     *
     * @param entries is a row's array of keys, each with a tuple of the inner function's arguments
     * @param kept is a pattern that picks the entries worth keeping
     */
    private static Accumulator states(Aggregation each, Term entries, String kept) {
        Term single = Composites.map(entries, Composites.element(entries), "keyed", entry -> {
            Term row = Term.of(new Type.Array(entry.field(1).type()), "[%s]", entry.field(1));
            return Term.tuple(List.of(
                    entry.field(0),
                    Term.cast(
                            each.layout(),
                            Primitive.tuple(each.accumulators().stream()
                                    .map(part -> part.over(row))
                                    .toList()))));
        });
        Term run = Term.of(single.type(), "run");
        Term state = Term.argument(1, Composites.element(single), null).field(1);
        List<Term> merged = IntStream.range(0, each.accumulators().size())
                .mapToObj(
                        i -> each.accumulators().get(i).merging(state.field(i)).over(run))
                .toList();
        Primitive inOrder =
                Primitive.of("list_select($1, list_grade_up(list_transform($1, lambda x, i: row(x.f1, i))))");
        Primitive tidy = Primitive.of(
                kept,
                SortedRuns.byFirstField(
                        inOrder,
                        Primitive.tuple(List.of(
                                Primitive.of("run[1].f1"), Term.cast(each.layout(), Primitive.tuple(merged))))));
        boolean isOrdered =
                each.accumulators().stream().anyMatch(part -> part.reduction().dependsOnOrder());
        return Accumulator.concatenating(isOrdered ? Reduction.LIST : Reduction.BAG, single, tidy);
    }

    /** The last three parameters are the start, the end and the width of the buckets, and the last argument picks one. */
    static Aggregation resample(String inner, AggregateFunction.Call call) {
        Invocation parameters = call.parameters();
        Invocation arguments = call.arguments();
        parameters.requireCount(3, Invocation.MANY);
        arguments.requireCount(1, Invocation.MANY);
        refuseNesting(inner);
        int own = parameters.size() - 3;
        long start = parameters.constantLong(own);
        long end = parameters.constantLong(own + 1);
        long step = parameters.constantLong(own + 2);
        if (step < 1 || ((double) end - start) / step > MAX_BUCKETS) {
            throw new QueryException(
                    ARGUMENT_OUT_OF_BOUND,
                    "-Resample needs a step from 1, and makes at most " + MAX_BUCKETS + " buckets");
        }
        int last = arguments.size() - 1;
        Term key = Casts.to(
                arguments.get(last, type -> Types.isInteger(type) || Types.isTemporal(type), "an integer"),
                Types.INT128.orNullIf(arguments.type(last).isNullable()));
        Aggregation each = Aggregates.bind(
                inner,
                new AggregateFunction.Call(
                        arguments.with(withoutNull(arguments).subList(0, last)),
                        parameters.with(parameters.arguments().subList(0, own)),
                        call.needsState()));
        List<Accumulator> parts = new ArrayList<>();
        for (long low = start; low < end; low += Math.min(step, end - low)) {
            Term inBucket = Term.condition("%1 >= %2 AND %1 < %3", key, low, low + Math.min(step, end - low));
            each.accumulators().forEach(part -> parts.add(part.onlyIf(inBucket).onlyIf(hasNoNull(arguments))));
        }
        Type type = new Type.Array(each.finish().type());
        if (parts.isEmpty()) {
            return Aggregation.of(Accumulator.count(List.of()), count -> Term.defaultOf(type));
        }
        int size = each.accumulators().size();
        return Aggregation.of(
                parts,
                results -> Term.of(
                        type,
                        "[%s]",
                        IntStream.range(0, results.size() / size)
                                .mapToObj(i -> each.finish().value().on(results.subList(i * size, (i + 1) * size)))
                                .toList()));
    }
}
