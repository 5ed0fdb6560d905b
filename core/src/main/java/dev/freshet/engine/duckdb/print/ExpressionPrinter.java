package dev.freshet.engine.duckdb.print;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.function.Stability;
import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.function.primitive.Templates;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.SortKey;
import dev.freshet.plan.WindowCall;
import dev.freshet.type.Types;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints expressions within one block. */
final class ExpressionPrinter {
    /** SQL longer than this is given a name rather than repeated, which keeps a statement's size linear. */
    static final int LONG_SQL = 250;

    private final SqlPrinter printer;
    private final Map<Expression, String> values;

    /** The calls that were evaluated ahead of the lambdas around them. */
    private final IdentityHashMap<Expression, String> named;

    ExpressionPrinter(SqlPrinter printer, Map<Expression, String> values) {
        this(printer, values, new IdentityHashMap<>(0));
    }

    private ExpressionPrinter(
            SqlPrinter printer, Map<Expression, String> values, IdentityHashMap<Expression, String> named) {
        this.named = named;
        this.printer = printer;
        this.values = values;
    }

    String value(Expression expression) {
        if (expression instanceof Column column) {
            return requireNonNull(values.get(column), column::name);
        }
        if (expression instanceof Expression.Literal literal) {
            return SqlLiterals.of(literal.type(), literal.value());
        }
        if (expression instanceof Expression.Call call) {
            String name = named.get(call);
            return name != null ? name : call(call, printer.spelling(call).sql());
        }
        if (expression instanceof Expression.Transform transform) {
            return transform(transform);
        }
        Expression.Subquery subquery = (Expression.Subquery) expression;
        String computed = values.get(subquery);
        if (computed != null) {
            return computed;
        }
        return subquery.kind() == Expression.Subquery.Kind.SCALAR
                ? "(" + printer.select(subquery.query(), values) + ")"
                : test(subquery) + "::UTINYINT";
    }

    /** DuckDB evaluates a lambda's whole body for each element, so work on lists that is the same each time is done ahead. */
    private String transform(Expression.Transform transform) {
        ExpressionPrinter inner = new ExpressionPrinter(printer, new HashMap<>(values), new IdentityHashMap<>(named));
        Map<String, String> ahead = new LinkedHashMap<>();
        String element = printer.alias();
        inner.values.put(transform.element(), element);
        outerParts(transform.body(), transform.element()).forEach(part -> {
            String sql = value(part);
            if (worksOnLists(part, sql) && !sql.contains("error(")) {
                (part instanceof Column ? inner.values : inner.named)
                        .put(part, ahead.computeIfAbsent(sql, key -> printer.alias()));
            }
        });
        StringBuilder sql = new StringBuilder();
        ahead.forEach((value, name) -> sql.append("list_transform([%s], lambda %s: ".formatted(value, name)));
        return sql
                + "list_transform(%s, lambda %s: %s)"
                        .formatted(value(transform.array()), element, inner.value(transform.body()))
                + ")[1]".repeat(ahead.size());
    }

    /** The largest parts of a lambda's body that are the same for each element. */
    private Stream<Expression> outerParts(Expression part, Column element) {
        boolean isOuter = (part instanceof Column || part instanceof Expression.Call)
                && Expressions.dependsOnRowAlone(part)
                && Expressions.columns(part).stream()
                        .allMatch(column -> !column.equals(element) && values.containsKey(column));
        if (isOuter) {
            return Stream.of(part);
        }
        List<Expression> parts =
                part instanceof Expression.Transform nested ? List.of(nested.array()) : part.children();
        return parts.stream().flatMap(child -> outerParts(child, element));
    }

    private static boolean worksOnLists(Expression expression, String sql) {
        return !(expression instanceof Expression.Literal)
                && sql.contains(Types.isContainer(expression.type()) ? "(" : "list_");
    }

    String test(Expression expression) {
        if (expression.equals(Expressions.TRUE)) {
            return "true";
        }
        if (expression instanceof Expression.Call call && !named.containsKey(call)) {
            return call(call, printer.spelling(call).test());
        }
        if (expression instanceof Expression.Subquery subquery && !values.containsKey(subquery)) {
            if (subquery.kind() == Expression.Subquery.Kind.EXISTS) {
                return "(EXISTS (" + printer.select(subquery.query(), List.of(), values) + "))";
            }
            if (subquery.kind() == Expression.Subquery.Kind.IN) {
                return "((%s) IN (%s))".formatted(list(subquery.children()), printer.select(subquery.query(), values));
            }
        }
        return "(" + value(expression) + " <> 0)";
    }

    private String call(Expression.Call call, String template) {
        List<Expression> arguments = call.children();
        int[] uses = Templates.uses(template, arguments.size());
        @Nullable String[] repeated = new String[arguments.size()];
        StringBuilder bindings = new StringBuilder();
        int bound = 0;
        int lambda = template.indexOf("lambda ");
        for (int i = 0; i < uses.length; i++) {
            boolean inLambda = lambda >= 0 && template.indexOf("$" + (i + 1), lambda) >= 0;
            if (uses[i] > 1 || inLambda) {
                String sql = value(arguments.get(i));
                repeated[i] = sql;
                boolean once = (inLambda && worksOnLists(arguments.get(i), sql))
                        || (uses[i] > 1
                                && (sql.length() > LONG_SQL || Expressions.has(arguments.get(i), Stability.VOLATILE)));
                if (once && !(arguments.get(i) instanceof Expression.Literal) && !printsSubquery(call)) {
                    repeated[i] = printer.alias();
                    bindings.append("list_transform([")
                            .append(sql)
                            .append("], lambda ")
                            .append(repeated[i])
                            .append(": ");
                    bound++;
                }
            }
        }
        return bindings
                + Templates.expand(template, (index, truth) -> {
                    String known = repeated[index];
                    if (known != null && (uses[index] > 1 || !truth)) {
                        return truth ? "(" + known + " <> 0)" : known;
                    }
                    return truth ? test(arguments.get(index)) : value(arguments.get(index));
                })
                + ")[1]".repeat(bound);
    }

    private boolean printsSubquery(Expression expression) {
        return Expressions.contains(
                expression, part -> part instanceof Expression.Subquery && !values.containsKey(part));
    }

    /** DuckDB allows no subquery inside a lambda, so those that could end up in one are computed ahead as columns. */
    static Stream<Expression> subqueriesInLambdas(Expression expression) {
        boolean hasLambda = expression instanceof Expression.Transform
                || (expression instanceof Expression.Call call
                        && call.term().sql().contains("lambda "));
        return hasLambda
                ? subqueries(expression)
                : expression.children().stream().flatMap(ExpressionPrinter::subqueriesInLambdas);
    }

    private static Stream<Expression> subqueries(Expression expression) {
        return expression instanceof Expression.Subquery
                ? Stream.of(expression)
                : expression.children().stream().flatMap(ExpressionPrinter::subqueries);
    }

    String list(List<? extends Expression> expressions) {
        return expressions.stream().map(this::value).collect(joining(", "));
    }

    String order(List<SortKey> keys) {
        return keys.stream()
                .map(key -> value(key.expression())
                        + (key.descending() ? " DESC" : "")
                        + (key.nullsFirst() ? " NULLS FIRST" : ""))
                .collect(joining(", ", " ORDER BY ", ""));
    }

    String aggregate(AggregateCall call) {
        String template = call.distinct() && !call.template().contains("DISTINCT")
                ? call.template().replaceFirst("\\(", "(DISTINCT ")
                : call.template();
        String sql = Templates.expand(
                template,
                (index, truth) -> truth
                        ? test(call.inputs().get(index))
                        : value(call.inputs().get(index)));
        if (!call.orderBy().isEmpty() && !call.distinct()) {
            sql = sql.substring(0, sql.length() - 1) + order(call.orderBy()) + ")";
        }
        return call.filter() == null ? sql : sql + " FILTER (WHERE " + filter(call.filter()) + ")";
    }

    /** DuckDB computes a FILTER as a value, so only the spelling of a value lets one operand of AND guard the next. */
    private String filter(Expression condition) {
        boolean hasOperands = Expressions.contains(
                condition,
                part -> part instanceof Expression.Call call
                        && (call.name().equals("and") || call.name().equals("or")));
        return hasOperands ? value(condition) + " <> 0" : test(condition);
    }

    String window(WindowCall window) {
        WindowCall.Frame frame = window.frame();
        return aggregate(window.call()) + " OVER ("
                + (window.partitionBy().isEmpty() ? "" : "PARTITION BY " + list(window.partitionBy()))
                + (window.orderBy().isEmpty() ? "" : order(window.orderBy()))
                + (frame == null ? "" : " " + frame.clause())
                + ")";
    }
}
