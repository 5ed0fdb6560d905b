package dev.freshet.function.scalar;

import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;

/**
 * SQL that finds equal elements of a list by sorting it, as a search for each element would take quadratic time. So would a
 * slice inside a lambda, for which DuckDB copies the whole list.
 */
public final class Runs {
    /** Up to here a search for each element is quicker than a sort. */
    private static final int SHORT = 64;

    /** SQL for the place just after the run that starts at {@code b} and is the {@code i}th. */
    private static final String END = "coalesce(starts[i + 1], len(sorted) + 1)";

    private Runs() {}

    /** For each element, the place of the first that equals it. NULL equals NULL. */
    static Term firstPlaces(Term list) {
        return list.named(all -> Term.cast(
                new Type.Array(Types.INT64),
                "CASE WHEN len(%s) <= %s THEN list_transform(%s, lambda x: list_position(%s, x)) ELSE %s END",
                all,
                SHORT,
                all,
                all,
                forEachElement(all, "repeat([sorted[b]], %s - b)".formatted(END))));
    }

    /** For each element, how many up to it are equal to it. */
    static Term repeats(Term list) {
        return list.named(all -> Term.cast(
                new Type.Array(Types.UINT32), "%s", forEachElement(all, "range(1, %s - b + 1)".formatted(END))));
    }

    /** The elements of the first list whose keys are among the other keys, or else those whose keys are not. */
    static Term matching(Term list, Term keys, Term others, boolean wanted) {
        return others.named(known -> Term.of(
                list.type(),
                "list_where(%s, list_transform(%s[len(%s) + 1:], lambda x: x %s len(%s)))",
                list,
                firstPlaces(Term.of(keys.type(), "(%s || %s)", known, keys)),
                known,
                wanted ? "<=" : ">",
                known));
    }

    /** One value for each distinct first field of the tuples, which are in order. The SQL for it gets those tuples as {@code run}. */
    public static String byFirstField(String tuples, String value) {
        return inRuns(
                tuples,
                "sorted[%s].f1",
                "list_transform(list_transform(starts, lambda b, i: list_select(sorted, range(b, %s))), lambda run: %s)"
                        .formatted(END, value));
    }

    /** Each run gives a list as long as itself, and their elements are put in the places of the run's elements. */
    private static String forEachElement(Term list, String ofRun) {
        return inRuns(
                // The places make the order of equal elements certain.
                "list_grade_up(list_transform(" + list + ", lambda x, i: (x, i)))",
                list + "[sorted[%s]]",
                "list_select(flatten(list_transform(starts, lambda b, i: %s)), list_grade_up(sorted))"
                        .formatted(ofRun));
    }

    private static String inRuns(String sorted, String keyAt, String body) {
        return ("list_transform([%s], lambda sorted: list_transform([list_filter(range(1, len(sorted) + 1), "
                        + "lambda i: i = 1 OR %s IS DISTINCT FROM %s)], lambda starts: %s)[1])[1]")
                .formatted(sorted, keyAt.formatted("i"), keyAt.formatted("i - 1"), body);
    }
}
