package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.Function;

/** Searching a string for each of an array of needles or patterns. */
final class MultiSearchFunctions {
    private static final int MAX_SPELLED_OUT = 64;

    private MultiSearchFunctions() {}

    static void declare(Functions.Registry table) {
        for (String variant : List.of("", "CaseInsensitive", "UTF8", "CaseInsensitiveUTF8")) {
            // Unlike position, these find not even an empty needle in an empty string.
            Function<Invocation, Term> places = call -> Term.cast(
                    new Type.Array(Types.UINT64),
                    "list_transform(%s, lambda x: CASE WHEN $1 = '' THEN 0 ELSE x END)",
                    each(call, "position" + variant));
            table.scalar("multiSearchAllPositions" + variant, 2).is(places);
            table.scalar("multiSearchFirstPosition" + variant, 2)
                    .is(call -> Term.cast(
                            Types.UINT64,
                            "coalesce(list_min(list_filter(%s, lambda x: x > 0)), 0)",
                            places.apply(call)));
            table.scalar("multiSearchFirstIndex" + variant, 2).is(call -> firstHit(places.apply(call)));
        }
        table.scalar("multiMatchAny", 2).is(call -> Term.condition("list_contains(%s, 1)", each(call, "match")));
        table.scalar("multiMatchAnyIndex", 2).is(call -> firstHit(each(call, "match")));
        table.scalar("multiMatchAllIndices", 2)
                .is(call -> Term.cast(new Type.Array(Types.UINT64), hits(each(call, "match"))));
    }

    /** The function's result for the string and each element. */
    private static Term each(Invocation call, String function) {
        Term needles = Casts.to(call.array(1), new Type.Array(Types.STRING));
        // A pattern that is no constant would be compiled anew for each row.
        if (call.get(1).known() instanceof List<?> known
                && !known.isEmpty()
                && known.size() <= MAX_SPELLED_OUT
                && known.stream().allMatch(each -> each instanceof String text && text.indexOf(0) < 0)) {
            List<Term> results = known.stream()
                    .map(each -> call.call(function, call.string(0), Term.constant(Types.STRING, each)))
                    .toList();
            return Term.of(new Type.Array(results.get(0).type()), "[%s]", results);
        }
        return Composites.map(
                needles,
                Types.STRING,
                "needle",
                needle -> call.call(function, call.string(0), function.equals("match") ? pattern(needle) : needle));
    }

    /** ClickHouse would end the pattern at a zero byte. */
    private static Term pattern(Term text) {
        return Term.of(
                Types.STRING,
                "CASE WHEN contains(%1, chr(0)) THEN %2 ELSE %1 END",
                text,
                Primitive.failure(
                        NOT_IMPLEMENTED, "A zero byte in a pattern of the multiMatch functions is not supported"));
    }

    private static Primitive hits(Term results) {
        return Primitive.of(
                "list_filter(list_transform(%s, lambda x, i: CASE WHEN x > 0 THEN i ELSE 0 END), lambda i: i > 0)",
                results);
    }

    private static Term firstHit(Term results) {
        return Term.cast(Types.UINT64, "coalesce(%s[1], 0)", hits(results));
    }
}
