package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.NO_COMMON_TYPE;
import static dev.freshet.error.ErrorCode.UNION_ALL_RESULT_STRUCTURES_MISMATCH;
import static dev.freshet.error.ErrorCode.UNSUPPORTED_METHOD;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.function.cast.SignedZeros;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Quoting;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Analyzes set operations and WITH queries, and hands each SELECT on. */
final class QueryAnalyzer {
    /** The table that stands, in the steps of a recursive query, for the rows of the step before. */
    private static final String PREVIOUS = "previous_step";

    /** An integer type can widen only so often. */
    private static final int MAX_WIDENINGS = 10;

    private QueryAnalyzer() {}

    static Plan analyze(Query query, QueryContext context) {
        return analyze(query, context, false);
    }

    static Plan analyze(Query query, QueryContext context, boolean namesResult) {
        if (query instanceof Query.Select select) {
            return new SelectAnalyzer(select, context, false, namesResult).analyze();
        }
        Query.SetOperation operation = (Query.SetOperation) query;
        // The first SELECT's WITH and the last one's SETTINGS hold for all of them.
        QueryContext shared = context.withSettings(operation.last().settings());
        List<Plan> inputs = new ArrayList<>();
        for (Query branch : branches(operation)) {
            inputs.add(analyze(
                    branch,
                    inputs.isEmpty() ? shared : shared.with(operation.first().with()),
                    namesResult));
        }
        List<Column> columns = commonColumns(inputs, operation);
        List<Plan> converted = inputs.stream()
                .map(input -> Plans.project(
                        input,
                        Maps.zip(
                                columns,
                                IntStream.range(0, columns.size())
                                        .mapToObj(i -> Expressions.cast(
                                                input.columns().get(i),
                                                columns.get(i).type()))
                                        .map(value -> operation.operator() == Query.Operator.UNION
                                                ? value
                                                : Expressions.apply("unsignedZeros", value, SignedZeros::unsigned))
                                        .toList())))
                .toList();
        if (operation.operator() == Query.Operator.UNION) {
            Plan all = Plans.union(columns, converted);
            return operation.distinct() ? Plans.distinct(all) : all;
        }
        Plan.Join.Kind kind = operation.operator() == Query.Operator.EXCEPT ? Plan.Join.Kind.ANTI : Plan.Join.Kind.SEMI;
        if (operation.distinct()) {
            return Plans.matching(kind, Plans.distinct(converted.get(0)), columns, converted.get(1), columns);
        }
        // With duplicates: the nth copy of a row on the left meets the nth on the right.
        Column copy = new Column("copy", Types.INT64);
        List<Plan> numbered = converted.stream()
                .map(input -> Plans.numbered(input, copy, List.copyOf(columns), List.of()))
                .toList();
        List<Column> keys = numbered.get(0).columns();
        return Plans.select(Plans.matching(kind, numbered.get(0), keys, numbered.get(1), keys), columns);
    }

    /** The input under other columns, whose types its values are cast to. */
    private static Plan converted(Plan input, List<Column> columns) {
        return Plans.project(
                input,
                Maps.zip(
                        columns,
                        IntStream.range(0, columns.size())
                                .mapToObj(i -> Expressions.cast(
                                        input.columns().get(i), columns.get(i).type()))
                                .toList()));
    }

    private static List<Query> branches(Query.SetOperation operation) {
        boolean continues = operation.left() instanceof Query.SetOperation left
                && operation.operator() == Query.Operator.UNION
                && left.operator() == Query.Operator.UNION
                && (operation.distinct() || !left.distinct());
        return Lists.concat(
                continues ? branches((Query.SetOperation) operation.left()) : List.of(operation.left()),
                List.of(operation.right()));
    }

    private static List<Column> commonColumns(List<Plan> inputs, Query.SetOperation operation) {
        List<Column> first = inputs.get(0).columns();
        for (Plan input : inputs) {
            if (input.columns().size() != first.size()) {
                throw new QueryException(
                        UNION_ALL_RESULT_STRUCTURES_MISMATCH,
                        operation.position(),
                        "The queries of %s have %d and %d columns"
                                .formatted(
                                        operation.operator(),
                                        first.size(),
                                        input.columns().size()));
            }
        }
        try {
            return IntStream.range(0, first.size())
                    .mapToObj(i -> new Column(
                            first.get(i).name(),
                            Supertypes.of(inputs.stream()
                                    .map(input -> input.columns().get(i).type())
                                    .toList())))
                    .toList();
        } catch (QueryException failure) {
            throw failure.at(operation.position());
        }
    }

    /** Analyzes a use of a WITH query. */
    static Plan named(Query.NamedQuery named, QueryContext context) {
        if (!named.recursive() || !(named.query() instanceof Query.SetOperation union)) {
            return renamed(analyze(named.query(), context), named);
        }
        List<Query> branches = branches(union);
        Plan first = renamed(analyze(branches.get(0), context), named);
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
                    .map(branch -> analyze(branch, inside))
                    .toList();
            if (uses.isEmpty()) {
                return renamed(analyze(union, context), named);
            }
            if (union.operator() != Query.Operator.UNION || union.distinct()) {
                throw new QueryException(UNSUPPORTED_METHOD, union.position(), "A recursive query must be a UNION ALL");
            }
            List<Column> wider = commonColumns(Lists.concat(List.of(previous), steps), union);
            if (wider.stream().map(Column::type).toList().equals(Plans.types(previous))) {
                return recursion(converted(first, wider), steps, context);
            }
            columns = wider;
        }
        throw new QueryException(
                NO_COMMON_TYPE, union.position(), "The types of a recursive query change with each step");
    }

    private static Plan recursion(Plan first, List<Plan> steps, QueryContext context) {
        Plan step = Plans.union(
                first.columns(),
                steps.stream().map(each -> converted(each, first.columns())).toList());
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
