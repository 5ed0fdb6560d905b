package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.analyze.names.Aliases;
import dev.freshet.analyze.names.Relation;
import dev.freshet.analyze.names.Scope;
import dev.freshet.analyze.names.TableFilters;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.ExplainOptions;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Statement;
import dev.freshet.type.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Analyzes FROM: tables, views, table functions, subqueries, joins and ARRAY JOIN. */
final class FromAnalyzer {
    private final QueryContext context;
    private final Aliases aliases;
    private final List<Expr> laterClauses;
    private long neededRows = Long.MAX_VALUE;

    /** @param laterClauses are the expressions that will use this clause's columns */
    FromAnalyzer(QueryContext context, Aliases aliases, List<Expr> laterClauses) {
        this.context = context;
        this.aliases = aliases;
        this.laterClauses = laterClauses;
    }

    /** Lets a table function that reads files stop after so many rows. */
    FromAnalyzer needing(long rows) {
        neededRows = rows;
        return this;
    }

    /** The table system.one, which a query without FROM reads. */
    static Relation one(List<List<String>> qualifiers) {
        return new Relation(
                Plans.SINGLE_ROW, new Scope(List.of(new Scope.Entry("dummy", Expressions.FALSE, qualifiers, true))));
    }

    /** The columns that {@code SELECT *} gives. */
    static Plan star(Relation relation) {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        relation.scope()
                .star(List.of())
                .forEach(entry -> outputs.put(
                        new Column(entry.name(), entry.value().type()),
                        entry.allowed().value()));
        return Plans.project(relation.plan(), outputs);
    }

    Relation analyze(From from) {
        Relation rows = unfiltered(from);
        if (from instanceof From.TableFunction
                && context.analyzer().environment().zone() != null
                && Plans.types(rows.plan()).stream().anyMatch(Types::lacksZone)) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "Under session_timezone, this table function's DateTime columns need a zone. Give a structure that names it");
        }
        if (!(from instanceof From.Table table)
                || (table.name().database() == null
                        && context.queries().containsKey(table.name().table()))) {
            return rows;
        }
        Analyzer analyzer = context.analyzer();
        // A filter's own subqueries are not filtered, or one on the same table would never end.
        return TableFilters.apply(
                analyzer.environment(),
                analyzer.schema(),
                table,
                rows,
                filter -> analyzer.without(List.of(QuerySettings.TABLE_FILTERS.name()))
                        .statedCondition(filter, rows.scope()));
    }

    private Relation unfiltered(From from) {
        if (from instanceof From.TableFunction function
                && function.call().name().equals(ExplainOptions.FUNCTION)) {
            return named(explanation(function.call().arguments()), function.alias());
        }
        if (from instanceof From.Table table) {
            try {
                return new TableAnalyzer(context, laterClauses).analyze(table);
            } catch (QueryException failure) {
                throw failure.at(table.name().position());
            }
        }
        if (from instanceof From.Derived derived) {
            return named(QueryAnalyzer.analyze(derived.query(), context), derived.alias());
        }
        if (from instanceof From.TableFunction function) {
            try {
                if (function.call().name().equalsIgnoreCase("merge")) {
                    return MergedTables.function(
                            function.call(),
                            expressions(Scope.EMPTY),
                            function.alias() == null ? List.of() : List.of(List.of(function.alias())));
                }
                if (function.call().name().equalsIgnoreCase("dictionary")
                        && function.call().arguments().size() == 1) {
                    return analyze(new From.Table(
                            LookupAnalyzer.name(function.call().arguments().get(0), expressions(Scope.EMPTY))
                                    .syntax(),
                            function.alias(),
                            false,
                            null));
                }
                return new TableFunctions(expressions(Scope.EMPTY)).relation(function, laterClauses, neededRows);
            } catch (QueryException failure) {
                throw failure.at(function.call().position());
            }
        }
        if (from instanceof From.ArrayJoin join) {
            Relation input = before(join.arrays()).analyze(join.input());
            return ArrayJoinAnalyzer.analyze(join, input, expressions(input.scope()));
        }
        From.Join join = (From.Join) from;
        List<Expr> keys = join.on() != null
                ? List.of(join.on())
                : join.using().stream()
                        .<Expr>map(name -> new Expr.Identifier(List.of(name), join.position()))
                        .toList();
        return new JoinAnalyzer(join, this, before(keys).analyze(join.left()), analyze(join.right())).analyze();
    }

    private Plan explanation(List<Expr> arguments) {
        if (!(arguments.size() == 3
                && arguments.get(0) instanceof Expr.Literal kind
                && arguments.get(1) instanceof Expr.Literal options
                && arguments.get(2) instanceof Expr.Subquery subquery)) {
            throw new QueryException(BAD_ARGUMENTS, "Write FROM (EXPLAIN ..)");
        }
        if (context.analyzer().isInsideView()) {
            throw new QueryException(NOT_IMPLEMENTED, "EXPLAIN is not supported in a view");
        }
        return context.analyzer()
                .sources()
                .explanation(new Statement.Explain(
                        subquery.query(),
                        Parser.explainOptions(kind.text().replaceFirst("^EXPLAIN", "") + " " + options.text())));
    }

    private FromAnalyzer before(List<Expr> expressions) {
        return new FromAnalyzer(context, aliases, Lists.concat(laterClauses, expressions));
    }

    QueryContext context() {
        return context;
    }

    List<Expr> laterClauses() {
        return laterClauses;
    }

    ExpressionAnalyzer expressions(Scope scope) {
        return new ExpressionAnalyzer(context, aliases, scope, null);
    }

    private static Relation named(Plan plan, @Nullable String alias) {
        return new Relation(plan, Scope.of(plan.columns(), alias == null ? List.of() : List.of(List.of(alias))));
    }
}
