package dev.freshet.function.scalar;

import static dev.freshet.function.Invocation.MANY;

import dev.freshet.function.Accumulator;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.primitive.Allocations;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SortedRuns;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;

/** Functions of maps with numbers in them. Each also takes arrays of keys and of values, and then gives such arrays. */
final class MapArithmeticFunctions {
    private MapArithmeticFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("mapAdd", 2, MANY).is(call -> add(call, false));
        table.scalar("mapSubtract", 2, MANY).is(call -> add(call, true));
        table.scalar("mapPopulateSeries", 1, 3).is(MapArithmeticFunctions::populate);
    }

    private static Term entries(Invocation call, int index) {
        if (call.type(index) instanceof Type.Mapping map) {
            return call.get(index).as(map.entries());
        }
        return Composites.zip(call.get(
                        index,
                        type -> type instanceof Type.Tuple pair && pair.fields().size() == 2,
                        "a Map, or a tuple of two arrays")
                .fields());
    }

    /** The entries in the form that the first argument has. */
    private static Term result(Invocation call, Term entries) {
        List<Type> pair = ((Type.Tuple) Composites.element(entries)).fields();
        Term map = entries.as(new Type.Mapping(pair.get(0).plain(), pair.get(1)));
        return call.type(0) instanceof Type.Mapping
                ? map
                : map.named(all -> Term.tuple(List.of(call.call("mapKeys", all), call.call("mapValues", all))));
    }

    private static Term add(Invocation call, boolean subtract) {
        List<Type> first = ((Type.Tuple) Composites.element(entries(call, 0))).fields();
        List<Term> signed = call.each(i -> {
            Term entries = entries(call, i);
            List<Type> own = ((Type.Tuple) Composites.element(entries)).fields();
            if (!own.get(0).equals(first.get(0))
                    || !Types.isNumber(own.get(1))
                    || own.get(1).isNullable()
                    || !Accumulator.sumType(own.get(1)).equals(Accumulator.sumType(first.get(1)))) {
                throw call.illegal(i, "keys and numbers like those of the first");
            }
            Type wide = Types.isInteger(own.get(1)) ? Types.INT128 : Accumulator.sumType(own.get(1));
            return Composites.map(
                    entries,
                    Composites.element(entries),
                    "e",
                    entry -> Term.tuple(List.of(
                            entry.field(0),
                            Term.of(wide, subtract && i > 0 ? "-%s" : "%s", Casts.to(entry.field(1), wide)))));
        });
        Term all = ArrayFunctions.concat(signed);
        Term sums = Term.cast(
                all.type(),
                SortedRuns.byFirstField(
                        Primitive.call("list_sort", all),
                        Primitive.tuple(List.of(
                                Primitive.of("run[1].f1"),
                                Primitive.of("list_sum(list_transform(run, lambda e: e.f2))")))));
        return result(
                call,
                Casts.to(
                        sums,
                        new Type.Array(new Type.Tuple(List.of(first.get(0), Accumulator.sumType(first.get(1)))))));
    }

    /** Gives every key from the least to the greatest, or to the last argument. */
    private static Term populate(Invocation call) {
        int arrays = call.type(0) instanceof Type.Mapping ? 1 : 2;
        call.requireCount(arrays, arrays + 1);
        Term entries = arrays == 1 ? entries(call, 0) : Composites.zip(List.of(call.array(0), call.array(1)));
        List<Type> pair = ((Type.Tuple) Composites.element(entries)).fields();
        if (!pair.stream().allMatch(Type.Int.class::isInstance)) {
            throw call.illegal(0, "integers as keys and as values");
        }
        Primitive last = call.size() > arrays
                ? Primitive.of("%s::HUGEINT", call.integer(arrays))
                : Primitive.of("list_max(known)");
        Primitive entry = Primitive.tuple(
                List.of(Primitive.of("low + i"), Primitive.of("coalesce(given[list_position(known, low + i)].f2, 0)")));
        return result(
                call,
                Term.cast(
                        entries.type(),
                        "let(given, %s, let(known, list_transform(given, lambda e: e.f1::HUGEINT), let(low, list_min(known), list_transform(range(%s), lambda i: %s))))",
                        entries,
                        Allocations.of(Primitive.of("least(coalesce(%s - low + 1, 0), 9223372036854775807)", last), 48),
                        entry));
    }
}
