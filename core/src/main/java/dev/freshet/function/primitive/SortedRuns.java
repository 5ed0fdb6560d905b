package dev.freshet.function.primitive;

import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.function.UnaryOperator;

/** Finds equal elements of a list by sorting it, as a search for each element would take quadratic time. So would a
 * slice inside a lambda, for which DuckDB copies the whole list.
 */
public final class SortedRuns {
    /** In a list of up to this many elements, a search for each is quicker than a sort. */
    private static final int SHORT = 64;

    /** The place just after the run that starts at {@code b} and is the {@code i}th. */
    private static final Primitive END = Primitive.of("coalesce(starts[i + 1], len(sorted) + 1)");

    private SortedRuns() {}

    /** For each element, the place of the first that equals it. NULL equals NULL. */
    public static Term firstPlaces(Term list) {
        return list.named(all -> Term.cast(
                new Type.Array(Types.INT64),
                "CASE WHEN len(%1) <= %2 THEN list_transform(%1, lambda x: list_position(%1, x)) ELSE %3 END",
                all,
                SHORT,
                forEachElement(all, Primitive.of("repeat([sorted[b]], %s - b)", END))));
    }

    /** The list without the elements that equal an earlier one. */
    public static Term firstCopies(Term list) {
        return list.named(all -> Term.of(
                all.type(),
                "CASE WHEN len(%1) <= %2 THEN list_filter(%1, lambda x, i: list_position(%1, x) = i) ELSE list_where(%1, list_transform(%3, lambda x, i: x = i)) END",
                all,
                SHORT,
                firstPlaces(all)));
    }

    /** For each element, how many up to it are equal to it. */
    public static Term repeats(Term list) {
        return list.named(all -> Term.cast(
                new Type.Array(Types.UINT32), "%s", forEachElement(all, Primitive.of("range(1, %s - b + 1)", END))));
    }

    /** The elements of the first list whose keys are among the other keys, or else those whose keys are not. */
    public static Term matching(Term list, Term keys, Term others, boolean wanted) {
        return others.named(known -> Term.of(
                list.type(),
                "list_where(%s, list_transform(array_slice(%s, len(%s) + 1, -1), lambda x: %s))",
                list,
                firstPlaces(Term.of(keys.type(), "%s || %s", known, keys)),
                known,
                Primitive.of(wanted ? "x <= len(%s)" : "x > len(%s)", known)));
    }

    /** One value for each distinct first field of the tuples, which are in order. The value knows those tuples as {@code run}. */
    public static Primitive byFirstField(Primitive tuples, Primitive value) {
        return inRuns(
                tuples,
                place -> Primitive.of("sorted[%s].f1", place),
                Primitive.of(
                        "list_transform(list_transform(starts, lambda b, i: list_select(sorted, range(b, %s))), lambda run: %s)",
                        END, value));
    }

    /** Each run gives a list as long as itself, and their elements are put in the places of the run's elements. */
    private static Primitive forEachElement(Term list, Primitive ofRun) {
        return inRuns(
                // The places make the order of equal elements certain.
                Primitive.of("list_grade_up(list_transform(%s, lambda x, i: row(x, i)))", list),
                place -> Primitive.of("%s[sorted[%s]]", list, place),
                Primitive.of(
                        "list_select(flatten(list_transform(starts, lambda b, i: %s)), list_grade_up(sorted))", ofRun));
    }

    /** Gives the body the list {@code sorted}, and as {@code starts} the places in it at which a new key begins. */
    private static Primitive inRuns(Primitive sorted, UnaryOperator<Primitive> keyAt, Primitive body) {
        Primitive isNew = Operator.DISTINCT.of(keyAt.apply(Primitive.of("i")), keyAt.apply(Primitive.of("i - 1")));
        return Primitive.of(
                "let(sorted, %s, let(starts, list_filter(range(1, len(sorted) + 1), lambda i: i = 1 OR %s), %s))",
                sorted, isNew, body);
    }
}
