package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.freshet.function.Invocation.MANY;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.function.primitive.SortedRuns;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Functions on maps, which are arrays of pairs underneath. */
final class MapFunctions {
    private MapFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("map", 0, MANY).seesNulls().is(call -> {
            if (call.size() % 2 == 1) {
                throw new QueryException(
                        NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function map takes pairs of a key and a value");
            }
            Term entries = call.call(
                    "array",
                    IntStream.range(0, call.size() / 2)
                            .mapToObj(i -> call.call("tuple", call.get(2 * i), call.get(2 * i + 1)))
                            .toList());
            return call.size() == 0
                    ? Term.defaultOf(new Type.Mapping(Types.NOTHING, Types.NOTHING))
                    : asMap(call, entries);
        });
        table.scalar("mapFromArrays", 2)
                .anyCase("map_from_arrays")
                .is(call -> asMap(call, call.call("arrayZip", call.array(0), call.array(1))));
        table.scalar("mapKeys", 1)
                .is(call -> Term.of(
                        new Type.Array(map(call, 0).key().plain()), "list_transform(%s, lambda e: e.f1)", call.get(0)));
        table.scalar("mapValues", 1)
                .is(call -> Term.of(
                        new Type.Array(map(call, 0).value().plain()),
                        "list_transform(%s, lambda e: e.f2)",
                        call.get(0)));
        table.scalar("mapContains", 2)
                .alias("mapContainsKey")
                .seesNulls()
                .is(call -> call.call("has", call.call("mapKeys", call.get(0)), call.get(1)));
        table.scalar("mapContainsValue", 2)
                .seesNulls()
                .is(call -> call.call("has", call.call("mapValues", call.get(0)), call.get(1)));
        Map.of("Key", 0, "Value", 1).forEach((part, field) -> {
            Function<Invocation, Term> like = call -> Term.of(
                    map(call, 0),
                    "list_filter($1, lambda entry: %s)",
                    call.call(
                                    "like",
                                    Term.of(map(call, 0).entries().element(), "entry")
                                            .field(field),
                                    call.string(1))
                            .test());
            table.scalar("mapExtract" + part + "Like", 2).is(like);
            table.scalar("mapContains" + part + "Like", 2).is(call -> Term.condition("len(%s) > 0", like.apply(call)));
        });
        table.scalar("mapConcat", 1, MANY)
                .is(call -> asMap(
                        call,
                        ArrayFunctions.concat(
                                call.each(i -> call.get(i).as(map(call, i).entries())))));
        table.scalar("mapUpdate", 2).is(call -> {
            Type type = Supertypes.of(List.of(map(call, 0), map(call, 1)));
            Term old = Casts.to(call.get(0), type);
            Term given = Casts.to(call.get(1), type);
            return Term.of(
                    type,
                    "%s || %s",
                    SortedRuns.matching(old, call.call("mapKeys", old), call.call("mapKeys", given), false),
                    given);
        });
        Map.of("", "ASC", "Reverse", "DESC").forEach((reverse, direction) -> {
            Function<Invocation, Term> rule = call -> {
                Type.Mapping type = map(call, call.size() - 1);
                return HigherOrderFunctions.sort(
                                call.with(call.each(
                                        i -> i == call.size() - 1 ? call.get(i).as(type.entries()) : call.get(i))),
                                direction)
                        .as(type);
            };
            table.scalar("map" + reverse + "Sort", 1, 2).takesLambda().is(rule);
            table.scalar("mapPartial" + reverse + "Sort", 2, 3)
                    .takesLambda()
                    .takesCountFirst()
                    .is(rule);
        });
        table.scalar("mapFilter", 1, MANY)
                .needsLambda()
                .is(call -> HigherOrderFunctions.filter(call).as(map(call, 1)));
        table.scalar("mapApply", 1, MANY).needsLambda().is(call -> asMap(call, call.get(0)));
        table.scalar("mapExists", 1, MANY).needsLambda().is(call -> call.call("arrayExists", call.get(0)));
        table.scalar("mapAll", 1, MANY).needsLambda().is(call -> call.call("arrayAll", call.get(0)));
    }

    private static Type.Mapping map(Invocation call, int index) {
        return (Type.Mapping) call.get(index, type -> type.plain() instanceof Type.Mapping, "a Map")
                .type()
                .plain();
    }

    private static Term asMap(Invocation call, Term entries) {
        if (!(((Type.Array) entries.type()).element() instanceof Type.Tuple pair
                        && pair.fields().size() == 2)
                || pair.fields().get(0).isNullable()) {
            throw new QueryException(
                    ILLEGAL_TYPE_OF_ARGUMENT,
                    "Function " + call.name() + " needs pairs of a key, which cannot be Nullable, and a value");
        }
        return entries.as(new Type.Mapping(pair.fields().get(0), pair.fields().get(1)));
    }
}
