package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.analyze.data.LimitedRead;
import dev.freshet.analyze.names.Aliases;
import dev.freshet.analyze.names.Relation;
import dev.freshet.catalog.Schema;
import dev.freshet.collect.Maps;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.function.Aggregates;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.WindowCall;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Syntax;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Analyzes one SELECT, clause by clause in the order of evaluation. */
final class SelectAnalyzer {
    private final Query.Select select;
    private final QueryContext context;

    private final boolean outermost;
    private final boolean namesResult;

    /** @param namesResult says that the columns' names go to a client */
    SelectAnalyzer(Query.Select select, QueryContext outer, boolean outermost, boolean namesResult) {
        this.outermost = outermost;
        this.namesResult = namesResult;
        this.select = select;
        this.context = outer.withSettings(select.settings()).with(select.with());
        if (!outermost
                && Stream.of(QuerySettings.LIMIT, QuerySettings.OFFSET)
                        .anyMatch(each -> select.settings().containsKey(each.name()) && context.setting(each) > 0)) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    select.position(),
                    "The settings limit and offset are not supported in a subquery, a union or a view. Use LIMIT");
        }
    }

    /** Plans a correlated scalar subquery. */
    Plan analyzeCorrelated() {
        return analyze(false, select.groupBy() == null).rows();
    }

    Plan analyze() {
        if (select.totals() && !context.dropsTotals()) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    select.position(),
                    "WITH TOTALS is supported only in a statement's outermost SELECT, and where an outer query drops the totals");
        }
        return analyze(false, false).rows();
    }

    Analyzer.Result analyzeWithTotals() {
        return analyze(select.totals(), false);
    }

    private Analyzer.Result analyze(boolean withTotals, boolean nullOverNoRows) {
        return analyze(withTotals, nullOverNoRows, aggregates() ? Long.MAX_VALUE : LimitedRead.expectedRows(select));
    }

    /** @param neededRows is how many of a file's first rows seem to be needed */
    private Analyzer.Result analyze(boolean withTotals, boolean nullOverNoRows, long neededRows) {
        List<Expr> clauses = clauses();
        Aliases aliases = Aliases.of(clauses);
        Relation from = select.from() == null
                ? FromAnalyzer.one(List.of(List.of("one"), List.of(Schema.SYSTEM, "one")))
                : new FromAnalyzer(aggregates() ? context.aggregated() : context, aliases, clauses)
                        .needing(neededRows)
                        .analyze(select.from());
        Deferred deferred = new Deferred(select.windows(), nullOverNoRows);
        ExpressionAnalyzer expressions = new ExpressionAnalyzer(context, aliases, from.scope(), deferred);

        for (From step = select.from(); step instanceof From.ArrayJoin join; step = join.input()) {
            for (Expr array : join.arrays()) {
                if (array instanceof Expr.Identifier name
                        && aliases.byName().get(name.parts().get(0)) != null
                        && name.parts().size() == 1) {
                    expressions.arrayJoined(name.parts().get(0));
                }
            }
        }

        // Every clause is analyzed before any is planned, since each may hold aggregates and windows.
        SelectList list = SelectList.of(select.items(), expressions, namesResult);
        Clause prewhere = clause(select.prewhere(), "PREWHERE", expressions);
        Clause where = clause(select.where(), "WHERE", expressions);
        Clause having = clause(select.having(), "HAVING", expressions);
        Clause qualify = clause(select.qualify(), "QUALIFY", expressions);
        OrderAnalyzer order = new OrderAnalyzer(select, list);
        GroupAnalyzer groups = new GroupAnalyzer(select, list, deferred);

        boolean plainPrewhere = Expressions.isOn(prewhere.condition(), from.plan());
        PlanBuilder builder =
                new PlanBuilder(plainPrewhere ? from.prefiltered().apply(prewhere.condition()) : from.plan(), deferred);
        if (!plainPrewhere) {
            prewhere.apply(builder);
        }
        where.apply(builder);
        groups.plan(builder);
        having.apply(builder);
        Plan totals = null;
        if (withTotals) {
            PlanBuilder overAll = builder.copy();
            groups.planTotals(overAll);
            planValues(overAll, deferred, qualify, list);
            totals = project(overAll, list);
        }
        planValues(builder, deferred, qualify, list);
        if (outermost
                && select.orderBy().isEmpty()
                && !select.distinct()
                && select.groupBy() == null
                && deferred.aggregates.isEmpty()) {
            builder.add(input -> Plans.sort(input, from.order()));
        }
        order.plan(builder);
        if (!LimitedRead.suffice(neededRows, from.plan(), builder.plan())) {
            return analyze(withTotals, nullOverNoRows, Long.MAX_VALUE);
        }
        return new Analyzer.Result(project(builder, list), totals);
    }

    private boolean aggregates() {
        return select.groupBy() != null
                || select.items().stream()
                        .flatMap(Syntax::parts)
                        .anyMatch(part -> part instanceof Expr.Call call
                                && call.window() == null
                                && Aggregates.isAggregate(call.name()));
    }

    /** Plans what comes between HAVING and ORDER BY. */
    private void planValues(PlanBuilder builder, Deferred deferred, Clause qualify, SelectList list) {
        if (!deferred.windows.isEmpty()) {
            Map<Column, WindowCall> calls = Maps.mapValues(
                    deferred.windows, call -> call.map(part -> builder.prepare(part, select.position(), "a window")));
            builder.add(input -> new Plan.Windowed(input, calls));
        }
        qualify.apply(builder);
        // An arrayJoin in the list multiplies rows before they are sorted and counted.
        list.items().forEach(item -> builder.prepare(item.value(), item.position(), "SELECT"));
        // It does so even if its value is not needed, as in NULL + arrayJoin(..).
        deferred.arrayJoins.keySet().stream()
                .filter(builder::isPending)
                .toList()
                .forEach(element -> builder.prepare(element, select.position(), "SELECT"));
    }

    private Plan project(PlanBuilder builder, SelectList list) {

        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (SelectList.Item item : list.items()) {
            Expression value = builder.restate(outermost ? item.value() : list.valueOf(item));
            outputs.put(new Column(item.name(), value.type()), value);
        }
        return Plans.project(builder.plan(), outputs);
    }

    private record Clause(Expression condition, Position position, String name) {
        void apply(PlanBuilder builder) {
            builder.filter(condition, position, name);
        }
    }

    private static Clause clause(@Nullable Expr syntax, String name, ExpressionAnalyzer expressions) {
        return syntax == null
                ? new Clause(Expressions.TRUE, Position.NONE, name)
                : new Clause(expressions.condition(syntax), syntax.position(), name);
    }

    /** The expressions outside FROM. */
    private List<Expr> clauses() {
        List<Expr> all = new ArrayList<>(select.items());
        select.with().stream()
                .filter(Query.NamedExpr.class::isInstance)
                .forEach(entry -> all.add(((Query.NamedExpr) entry).alias()));
        Stream.of(select.prewhere(), select.where(), select.having(), select.qualify())
                .filter(Objects::nonNull)
                .forEach(all::add);
        if (select.groupBy() != null) {
            select.groupBy().sets().forEach(all::addAll);
        }
        select.orderBy().forEach(item -> all.add(item.expression()));
        if (select.limitBy() != null) {
            all.addAll(select.limitBy().keys());
        }
        return all;
    }
}
