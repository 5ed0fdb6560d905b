package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CYCLIC_ALIASES;
import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER;
import static dev.freshet.error.ErrorCode.INVALID_LIMIT_EXPRESSION;
import static dev.freshet.error.ErrorCode.UNKNOWN_IDENTIFIER;

import dev.freshet.analyze.names.Aliases;
import dev.freshet.analyze.names.JsonPaths;
import dev.freshet.analyze.names.Literals;
import dev.freshet.analyze.names.Scope;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Stability;
import dev.freshet.function.scalar.CompositeFunctions;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Resolves the names in expressions. An alias wins over a column of its name, except inside its own expression. */
final class ExpressionAnalyzer {

    private final QueryContext context;
    private final Aliases aliases;
    private final Scope scope;
    private final @Nullable Deferred deferred;
    private final CallAnalyzer calls = new CallAnalyzer(this);
    private final SubqueryAnalyzer subqueries = new SubqueryAnalyzer(this);
    private final Map<String, Expression> expanded = new HashMap<>();
    private final Set<String> expanding = new HashSet<>();
    private Map<String, Expression> lambdaParameters = Map.of();

    /** Without a place to defer them to, aggregates, windows and arrayJoin are refused. */
    ExpressionAnalyzer(QueryContext context, Aliases aliases, Scope scope, @Nullable Deferred deferred) {
        this.context = context;
        this.aliases = aliases;
        this.scope = scope;
        this.deferred = deferred;
    }

    QueryContext context() {
        return context;
    }

    /** What a subquery inherits. It sees the columns, and the aliases that have one value for all rows. */
    QueryContext subqueryContext() {
        Map<String, Expr> constants = new HashMap<>(aliases.byName());
        constants
                .entrySet()
                .removeIf(alias -> scope.has(alias.getKey())
                        || !Syntax.parts(alias.getValue()).allMatch(ExpressionAnalyzer::isSameForAllRows));
        return context.inside(scope, constants);
    }

    private static boolean isSameForAllRows(Expr part) {
        return part instanceof Expr.Literal
                || (part instanceof Expr.Call call
                        && Functions.isScalar(call.name())
                        && Functions.scalar(call.name()).stability() != Stability.VOLATILE);
    }

    Scope scope() {
        return scope;
    }

    SubqueryAnalyzer subqueries() {
        return subqueries;
    }

    Optional<Deferred> deferred() {
        return Optional.ofNullable(deferred);
    }

    boolean inLambda() {
        return !lambdaParameters.isEmpty();
    }

    /** Fails if an argument uses a lambda's parameter, since a function that works on rows cannot run for each element of an array. */
    void refuseLambdaParameters(List<Expression> arguments, String function) {
        if (!Collections.disjoint(Expressions.columns(arguments), Expressions.columns(lambdaParameters.values()))) {
            throw new QueryException(BAD_ARGUMENTS, function + " cannot take a lambda's parameter");
        }
    }

    /** An alias that ARRAY JOIN names stands for the array's element from then on. */
    void arrayJoined(String alias) {
        scope.find(alias).ifPresent(entry -> expanded.put(alias, entry.value()));
    }

    Expression analyze(Expr expression) {
        try {
            return inSessionZone(dispatch(expression));
        } catch (QueryException failure) {
            throw failure.at(expression.position());
        }
    }

    /** Under session_timezone, each time whose type names no zone is given the session's. */
    Expression inSessionZone(Expression value) {
        ZoneId zone = context.analyzer().environment().zone();
        return zone == null ? value : Expressions.cast(value, Types.inZone(value.type(), zone));
    }

    List<Expression> analyze(List<Expr> expressions) {
        List<Expression> results = new ArrayList<>(expressions.size());
        for (Expr expression : expressions) {
            results.add(analyze(expression));
        }
        return results;
    }

    Expression condition(Expr expression) {
        return requireCondition(analyze(expression), expression);
    }

    static Expression requireCondition(Expression condition, Expr syntax) {
        Type type = condition.type();
        if (!Types.isInteger(type) && !Types.isFloat(type) && type.base() != Types.NOTHING) {
            throw new QueryException(
                    ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER, syntax.position(), "A condition must be a number, not " + type);
        }
        return condition;
    }

    Expression.Literal constant(Expr expression) {
        return context.analyzer().constant(analyze(expression), expression.position());
    }

    /** A constant whole number from 0, as LIMIT and frames take. */
    long count(Expr expression, String clause) {
        Expression.Literal literal = constant(expression);
        if (literal.value() instanceof Number number
                && Types.isNumber(literal.type())
                && number.doubleValue() >= 0
                && number.doubleValue() % 1 == 0) {
            return number.doubleValue() >= 0x1p63 ? Long.MAX_VALUE : number.longValue();
        }
        throw new QueryException(
                INVALID_LIMIT_EXPRESSION, expression.position(), clause + " needs a whole number from 0");
    }

    /** Analyzes a lambda's body. */
    Expression with(Map<String, Expression> parameters, Expr body) {
        Map<String, Expression> more = new HashMap<>(lambdaParameters);
        more.putAll(parameters);
        return withOnly(more, body);
    }

    private Expression withOnly(Map<String, Expression> parameters, Expr body) {
        Map<String, Expression> before = lambdaParameters;
        lambdaParameters = parameters;
        try {
            return analyze(body);
        } finally {
            lambdaParameters = before;
        }
    }

    private Expression dispatch(Expr expression) {
        if (expression instanceof Expr.Literal literal) {
            return Literals.of(literal);
        }
        if (expression instanceof Expr.Identifier identifier) {
            return resolve(identifier.parts());
        }
        if (expression instanceof Expr.Call call) {
            return calls.analyze(call);
        }
        if (expression instanceof Expr.Aliased aliased) {
            return inLambda() || expanding.contains(aliased.name())
                    ? analyze(aliased.expression())
                    : expand(aliased.name(), aliased.expression());
        }
        if (expression instanceof Expr.Subquery subquery) {
            return subqueries.scalar(subquery.query());
        }
        if (expression instanceof Expr.Parameter parameter) {
            return context.analyzer().parameter(parameter);
        }
        String what =
                expression instanceof Expr.Lambda ? "A lambda" : expression instanceof Expr.Star ? "*" : "DEFAULT";
        throw new QueryException(BAD_ARGUMENTS, what + " is not allowed here");
    }

    private Expression expand(String alias, Expr expression) {
        Expression known = expanded.get(alias);
        if (known != null) {
            return known;
        }
        expanding.add(alias);
        try {
            Expression result = withOnly(Map.of(), expression);
            expanded.put(alias, result);
            return result;
        } finally {
            expanding.remove(alias);
        }
    }

    private Expression resolve(List<String> parts) {
        return find(parts)
                .orElseThrow(() -> expanding.size() > 1 && expanding.contains(parts.get(0))
                        ? new QueryException(
                                CYCLIC_ALIASES, "The alias " + Quoting.backQuoted(parts.get(0)) + " depends on itself")
                        : new QueryException(
                                UNKNOWN_IDENTIFIER,
                                "Unknown identifier " + Quoting.backQuoted(String.join(".", parts))));
    }

    Optional<Expression> find(List<String> parts) {
        String first = parts.get(0);
        List<String> rest = parts.subList(1, parts.size());
        Expression parameter = lambdaParameters.get(first);
        if (parameter != null) {
            return Optional.of(fields(parameter, rest));
        }
        Optional<Scope.Match> column = scope.resolve(parts);
        Expr alias =
                expanding.contains(first) || (column.isPresent() && context.setting(QuerySettings.COLUMN_BEFORE_ALIAS))
                        ? null
                        : aliases.byName().get(first);
        if (alias == null && column.isEmpty() && !expanding.contains(first)) {
            alias = context.aliases().get(first);
        }
        if (alias != null && (rest.isEmpty() || column.isEmpty())) {
            return Optional.of(fields(expand(first, alias), rest));
        }
        return column.or(() -> context.outer().stream()
                        .flatMap(outer -> outer.resolve(parts).stream())
                        .findFirst())
                .filter(match -> match.fields().isEmpty()
                        || !match.entry().value().type().canBeNull()
                        || CompositeFunctions.isSubcolumn(
                                match.entry().value().type(), match.fields().get(0))
                        || Types.isDynamic(match.entry().value().type()))
                .map(match -> fields(match.entry().value(), match.fields()));
    }

    /** What an alias stands for, for IN lists and lambdas, which are not values. */
    Optional<Expr> aliasSyntax(String name) {
        return Optional.ofNullable(
                aliases.byName().getOrDefault(name, context.aliases().get(name)));
    }

    private static Expression fields(Expression tuple, List<String> names) {
        Expression result = tuple;
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            Optional<JsonPaths.Step> inJson = JsonPaths.step(result, names.subList(i, names.size()));
            if (inJson.isPresent()) {
                return fields(inJson.get().value(), inJson.get().rest());
            }
            result = Expressions.call(
                    CompositeFunctions.isSubcolumn(result.type(), name) ? "getSubcolumn" : "tupleElement",
                    result,
                    Expressions.literal(name));
        }
        return result;
    }
}
