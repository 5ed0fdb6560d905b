package dev.freshet.engine.duckdb.print;

import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.text.TextKernels;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;

/** Replaces primitives that DuckDB is slow at by others with the same values. Declarations keep the plain ones, which other engines know. */
final class Respellings {
    /** Up to so many pairs of elements, searching one list for each element of another is quicker than hashing them. */
    private static final int MAX_SEARCHED_PAIRS = 1024;

    /** Inside a lambda, DuckDB copies a whole list to take a slice of it, which is harmless for one this short. */
    private static final int MAX_COPIED_LENGTH = 32;

    /** The function that tells how far into such a period a day is, counting from 1. */
    private static final Map<Primitive, String> DAY_OF = Map.of(
            Primitive.of("'week'"), "isodow", Primitive.of("'month'"), "day", Primitive.of("'year'"), "dayofyear");

    private static final Primitive SPACE = Primitive.of("' '");

    private Respellings() {}

    static Primitive of(Primitive node) {
        if (node.operands().isEmpty()) {
            return node;
        }
        Primitive own = node.mapOperands(Respellings::of);
        if (own instanceof Primitive.Cast cast
                && cast.type() == Types.DATE32
                && cast.value() instanceof Primitive.Call call
                && call.function().equals("date_trunc")) {
            String dayOf = DAY_OF.get(call.operands().get(0));
            // DuckDB still derives the bounds of this from those of the time, and so skips row groups by it.
            return dayOf == null
                    ? own
                    : let(Primitive.of("%s::DATE", call.operands().get(1)), "%1 - (" + dayOf + "(%1)::INTEGER - 1)");
        }
        return own instanceof Primitive.Call call ? call(call) : own;
    }

    private static Primitive let(Primitive value, String pattern) {
        return Term.of(Types.NOTHING, value)
                .let(named -> Term.of(Types.NOTHING, pattern, named))
                .value();
    }

    private static Primitive call(Primitive.Call call) {
        List<Primitive> operands = call.operands();
        return switch (call.function()) {
            case "trim", "rtrim" ->
                operands.size() == 2 && operands.get(1).equals(SPACE)
                        ? trimmed(operands.get(0), call.function().equals("trim"))
                        : call;
            case "list_has_any" ->
                bySearch(call, "list_contains(list_transform(%2, lambda sought: list_contains(%1, sought)), true)");
            case "list_has_all" ->
                bySearch(
                        call, "NOT list_contains(list_transform(%2, lambda sought: list_contains(%1, sought)), false)");
            case "list_select" ->
                operands.get(0) instanceof Primitive.Argument list
                                && operands.get(1) instanceof Primitive.Call places
                                && places.function().equals("generate_series")
                                && places.operands().size() == 2
                        ? Primitive.of(
                                "CASE WHEN len(%1) <= %2 THEN array_slice(%1, %3) ELSE %4 END",
                                list, MAX_COPIED_LENGTH, places.operands(), call)
                        : call;
            default -> call;
        };
    }

    /** Most strings have nothing to cut, and need no call. */
    private static Primitive trimmed(Primitive text, boolean atBothEnds) {
        Primitive cut = Primitive.call(TextKernels.TRIM.name(), text, atBothEnds ? 1 : 0, 1);
        String test = atBothEnds ? "prefix(%1, ' ') OR suffix(%1, ' ')" : "suffix(%1, ' ')";
        return text instanceof Primitive.Argument
                ? Primitive.of("CASE WHEN " + test + " THEN %2 ELSE %1 END", text, cut)
                : cut;
    }

    private static Primitive bySearch(Primitive.Call call, String search) {
        Primitive first = call.operands().get(0);
        Primitive second = call.operands().get(1);
        return Primitive.of(
                "let(searched, %1, CASE WHEN len(searched) * len(%2) <= %3 THEN %4 ELSE %5 END)",
                first,
                second,
                MAX_SEARCHED_PAIRS,
                Primitive.of(search, Primitive.of("searched"), second),
                Primitive.call(call.function(), Primitive.of("searched"), second));
    }
}
