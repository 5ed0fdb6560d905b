package dev.freshet.advice;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import java.util.List;
import java.util.Optional;

/** Advises a view for a query that always asks for the same first rows of a table, such as its ten largest. Any view answers its own query. */
final class FirstRows {
    private static final long MAX_ROWS = 1000;

    private FirstRows() {}

    static Optional<Advice> of(Shape shape, Shape.Variant variant, Study study, Proofs proofs) {
        Plan plan = variant.plans().get(0);
        Plan top = plan;
        while (top instanceof Plan.Project project) {
            top = project.input();
        }
        TableDefinition table = QueryPart.largestTable(plan, study).orElse(null);
        if (table == null
                || shape.runs().size() < 2
                || !shape.isAlwaysTheSame()
                || Shape.usesClock(variant)
                || Plans.scans(plan).size() != 1
                || Plans.has(plan, Plan.Aggregate.class)
                || Plans.has(plan, Plan.Windowed.class)
                || !(top instanceof Plan.Limit limit && limit.count() <= MAX_ROWS && limit.offset() <= MAX_ROWS)
                || !(variant.query() instanceof Query.Select select && select.from() instanceof From.Table from)
                || !QualifiedName.of(from.name(), variant.database()).equals(table.name())) {
            return Optional.empty();
        }
        String query = SqlText.oneLine(on(
                select, new From.Table(table.name().syntax(), from.alias(), from.isFinal(), from.sample()), variant));
        Probe probe = new Probe(plan, variant.context());
        long rows = limit.count() + limit.offset();
        return proofs.compile(() -> query)
                .filter(view -> probe.answer(view).isPresent() && !proofs.areServedAlready(List.of(probe), table))
                .map(view -> new Advice(
                        ViewText.name(table, "first", query),
                        query,
                        List.of(table),
                        List.of(shape.example()),
                        shape.runs().size(),
                        shape.millis(),
                        Payoff.saving(shape.millis(), shape.runs().size(), (double) rows, 1, study.rows(table)),
                        Payoff.upkeep(
                                List.of(shape), List.of(table), view.stages().size(), false, true, study),
                        rows,
                        study.rows(table)));
    }

    private static Query on(Query.Select select, From table, Shape.Variant variant) {
        return new Query.Select(
                select.with(),
                select.distinct(),
                select.items(),
                table,
                select.prewhere(),
                select.where(),
                select.groupBy(),
                select.totals(),
                select.having(),
                select.windows(),
                select.qualify(),
                select.orderBy(),
                select.interpolate(),
                select.limitBy(),
                select.limit(),
                variant.settings(),
                select.position());
    }
}
