package dev.freshet.advice;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.plan.Normalizer;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.rewrite.Spine;
import dev.freshet.rewrite.ViewMatcher;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A part of a query that the rewriting tries to answer as a whole, and its lowest aggregate.
 *
 * @param table is the largest one under the aggregate, from which the spine starts
 */
record QueryPart(Plan part, Shape.Variant variant, Plan.Aggregate aggregate, TableDefinition table, Spine spine) {
    /** A query on fewer rows is about as quick as any. */
    static final long MIN_TABLE_ROWS = 10_000;

    static List<QueryPart> of(Shape.Variant variant, Study study) {
        Set<Plan> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Plan> parts = new ArrayList<>();
        variant.plans().forEach(plan -> collect(plan, false, seen, parts));
        return parts.stream()
                .filter(ViewMatcher::isRepeatable)
                .flatMap(part -> of(part, variant, study).stream())
                .toList();
    }

    private static void collect(Plan plan, boolean isReached, Set<Plan> seen, List<Plan> parts) {
        Optional<Plan> plain = ViewMatcher.withoutGroupingSets(plan);
        if (plain.isPresent()) {
            collect(plain.get(), false, seen, parts);
        } else if (seen.add(plan)) {
            if (!isReached && plan instanceof Plan.Unary) {
                parts.add(plan);
            }
            Stream.concat(plan.inputs().stream(), plan.expressions().stream().flatMap(Plans::subqueries))
                    .forEach(below -> collect(below, ViewMatcher.reaches(plan, below), seen, parts));
        }
    }

    private static Optional<QueryPart> of(Plan part, Shape.Variant variant, Study study) {
        Plan.Aggregate lowest = null;
        for (Plan plan = Normalizer.of(part); plan instanceof Plan.Unary node; plan = node.input()) {
            lowest = node instanceof Plan.Aggregate found ? found : lowest;
        }
        Plan.Aggregate aggregate = lowest;
        return aggregate == null
                ? Optional.empty()
                : largestTable(aggregate, study)
                        .flatMap(table -> Spine.of(aggregate.input(), table.storedName())
                                .map(spine -> new QueryPart(part, variant, aggregate, table, spine)));
    }

    /** The largest table that the plan reads, if that is worth a view. */
    static Optional<TableDefinition> largestTable(Plan plan, Study study) {
        return Plans.scans(plan).stream()
                .flatMap(scan -> study.table(scan).stream())
                .max(Comparator.comparingLong(study::rows))
                .filter(table -> study.rows(table) >= MIN_TABLE_ROWS);
    }

    Probe probe() {
        return new Probe(part, variant.context());
    }
}
