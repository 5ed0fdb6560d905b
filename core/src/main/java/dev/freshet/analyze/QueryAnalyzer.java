package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.UNION_ALL_RESULT_STRUCTURES_MISMATCH;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.error.QueryException;
import dev.freshet.function.cast.SignedZeros;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Analyzes set operations, and hands each SELECT on. */
final class QueryAnalyzer {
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
    static Plan converted(Plan input, List<Column> columns) {
        return Plans.project(
                input,
                Maps.zip(
                        columns,
                        IntStream.range(0, columns.size())
                                .mapToObj(i -> Expressions.cast(
                                        input.columns().get(i), columns.get(i).type()))
                                .toList()));
    }

    static List<Query> branches(Query.SetOperation operation) {
        boolean continues = operation.left() instanceof Query.SetOperation left
                && operation.operator() == Query.Operator.UNION
                && left.operator() == Query.Operator.UNION
                && (operation.distinct() || !left.distinct());
        return Lists.concat(
                continues ? branches((Query.SetOperation) operation.left()) : List.of(operation.left()),
                List.of(operation.right()));
    }

    static List<Column> commonColumns(List<Plan> inputs, Query.SetOperation operation) {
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
}
