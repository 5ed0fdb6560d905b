package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.NO_COMMON_TYPE;
import static dev.freshet.error.ErrorCode.UNSUPPORTED_METHOD;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Analyzes a use of a WITH query. */
final class NamedQueries {
    /** The table that stands, in the steps of a recursive query, for the rows of the step before. */
    private static final String PREVIOUS = "previous_step";

    /** An integer type can widen only so often. */
    private static final int MAX_WIDENINGS = 10;

    private NamedQueries() {}

    static Plan analyze(Query.NamedQuery named, QueryContext context) {
        if (!named.recursive() || !(named.query() instanceof Query.SetOperation union)) {
            return renamed(QueryAnalyzer.analyze(named.query(), context), named);
        }
        List<Query> branches = QueryAnalyzer.branches(union);
        Plan first = renamed(QueryAnalyzer.analyze(branches.get(0), context), named);
        List<Column> columns = first.columns();
        for (int widenings = 0; widenings <= MAX_WIDENINGS; widenings++) {
            List<Plan> uses = new ArrayList<>();
            Plan.Scan previous = new Plan.Scan(
                    Plan.Scan.UNVERSIONED,
                    PREVIOUS,
                    Maps.zip(
                            columns,
                            IntStream.range(0, columns.size())
                                    .mapToObj(i -> "c" + i)
                                    .toList()));
            QueryContext inside = context.withRows(named.name(), () -> {
                        uses.add(previous);
                        return Plans.fresh(previous);
                    })
                    .with(union.first().with());
            List<Plan> steps = branches.stream()
                    .skip(1)
                    .map(branch -> QueryAnalyzer.analyze(branch, inside))
                    .toList();
            if (uses.isEmpty()) {
                return renamed(QueryAnalyzer.analyze(union, context), named);
            }
            if (union.operator() != Query.Operator.UNION || union.distinct()) {
                throw new QueryException(UNSUPPORTED_METHOD, union.position(), "A recursive query must be a UNION ALL");
            }
            List<Column> wider = QueryAnalyzer.commonColumns(Lists.concat(List.of(previous), steps), union);
            if (wider.stream().map(Column::type).toList().equals(Plans.types(previous))) {
                return recursion(QueryAnalyzer.converted(first, wider), steps, context);
            }
            columns = wider;
        }
        throw new QueryException(
                NO_COMMON_TYPE, union.position(), "The types of a recursive query change with each step");
    }

    private static Plan recursion(Plan first, List<Plan> steps, QueryContext context) {
        Plan step = Plans.union(
                first.columns(),
                steps.stream()
                        .map(each -> QueryAnalyzer.converted(each, first.columns()))
                        .toList());
        if (!Plans.outerColumns(first).isEmpty() || !Plans.outerColumns(step).isEmpty() || context.isInRecursion()) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "A recursive query cannot use an enclosing query's columns, or lie in another's step");
        }
        return context.analyzer()
                .sources()
                .recursion(
                        first,
                        previous -> Plans.replaceScans(
                                step,
                                scan -> scan.table().equals(PREVIOUS) ? Plans.rename(previous, scan.columns()) : scan),
                        context.setting(QuerySettings.MAX_RECURSION_DEPTH));
    }

    private static Plan renamed(Plan rows, Query.NamedQuery named) {
        List<String> names = named.columns();
        if (names.isEmpty()) {
            return rows;
        }
        if (names.size() != rows.columns().size()) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    named.query().position(),
                    "The WITH query %s names %d columns, but has %d"
                            .formatted(
                                    Quoting.backQuoted(named.name()),
                                    names.size(),
                                    rows.columns().size()));
        }
        return Plans.rename(
                rows,
                IntStream.range(0, names.size())
                        .mapToObj(i ->
                                new Column(names.get(i), rows.columns().get(i).type()))
                        .toList());
    }
}
