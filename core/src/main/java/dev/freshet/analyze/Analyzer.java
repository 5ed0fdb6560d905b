package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.TOO_DEEP_RECURSION;
import static dev.freshet.error.ErrorCode.UNKNOWN_IDENTIFIER;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.function.Stability;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.sql.Expr;
import dev.freshet.sql.From;
import dev.freshet.sql.Query;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/** The analyzer's entry: turns one statement's queries and expressions into plans, against one schema. */
public final class Analyzer {
    private static final int MOST_NESTED_VIEWS = 100;

    private final Schema schema;
    private final Environment environment;
    private final Sources sources;
    private final SortedSet<QualifiedName> named;
    private final int depth;

    public Analyzer(Schema schema, Environment environment, Sources sources) {
        this(schema, environment, sources, new TreeSet<>(), 0);
    }

    private Analyzer(
            Schema schema, Environment environment, Sources sources, SortedSet<QualifiedName> named, int depth) {
        this.schema = schema;
        this.environment = environment;
        this.sources = sources;
        this.named = named;
        this.depth = depth;
    }

    /** A plan whose columns carry the result's names. */
    public Plan query(Query query) {
        return QueryAnalyzer.analyze(query, new QueryContext(this));
    }

    /** The columns of a table, a view, a table function or a subquery, as {@code SELECT *} gives them. */
    public Plan relation(From from) {
        return FromAnalyzer.star(new FromAnalyzer(new QueryContext(this), Aliases.NONE, List.of()).analyze(from));
    }

    /** A view's query, under the view's own column names. */
    public Plan definition(ViewDefinition view) {
        if (depth >= MOST_NESTED_VIEWS) {
            throw new QueryException(
                    TOO_DEEP_RECURSION,
                    "Views are nested more than %d deep, or read themselves".formatted(MOST_NESTED_VIEWS));
        }
        ViewDefinition.StoredQuery query = view.query();
        Environment own = new Environment(
                environment.settings().without(QuerySettings.SEMANTIC).with(query.settings()),
                query.database(),
                environment.now());
        Plan plan;
        try {
            plan = new Analyzer(schema, own, sources, new TreeSet<>(), depth + 1).query(query.syntax());
        } catch (QueryException failure) {
            throw failure.code() == TOO_DEEP_RECURSION
                    ? failure
                    : failure.within("in the definition of view " + view.name());
        }
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (int i = 0; i < view.queryColumns().size(); i++) {
            String source = view.queryColumns().get(i);
            Column column = plan.columns().stream()
                    .filter(each -> each.name().equals(source))
                    .findFirst()
                    .orElseThrow(() -> new QueryException(
                            UNKNOWN_IDENTIFIER,
                            "The query of view %s no longer has the column %s"
                                    .formatted(view.name(), Quoting.backQuoted(source))));
            Type declared =
                    view.columns().isEmpty() ? null : view.columns().get(i).type();
            Expression value = declared == null ? column : Expressions.cast(column, declared);
            outputs.put(new Column(view.columnNames().get(i), value.type()), value);
        }
        return new Plan.Project(plan, outputs);
    }

    /** An expression on one row at a time, such as a default, a key or the condition of a DELETE. */
    public Expression scalar(Expr expression, Scope scope) {
        return new ExpressionAnalyzer(new QueryContext(this), Aliases.of(List.of(expression)), scope, null)
                .analyze(expression);
    }

    public Expression condition(Expr expression, Scope scope) {
        return ExpressionAnalyzer.requireCondition(scalar(expression, scope), expression);
    }

    /** The value of an expression that must be constant. */
    public Expression.Literal constant(Expr expression) {
        return constant(scalar(expression, Scope.EMPTY), expression.position());
    }

    Expression.Literal constant(Expression expression, Position position) {
        return findConstant(expression)
                .orElseThrow(() -> new QueryException(BAD_ARGUMENTS, position, "A constant is needed here"));
    }

    Optional<Expression.Literal> findConstant(Expression expression) {
        if (expression instanceof Expression.Literal literal) {
            return Optional.of(literal);
        }
        return Expressions.columns(expression).isEmpty() && !Expressions.has(expression, Stability.VOLATILE)
                ? Optional.of(new Expression.Literal(expression.type(), sources.evaluate(expression)))
                : Optional.empty();
    }

    /** The names of a table's columns, for rows that have the columns of its scan. */
    public Scope scope(TableDefinition table, Plan rows) {
        return TableScopes.of(this, table, rows, null);
    }

    /** The tables and views that the analyzed queries named. */
    public SortedSet<QualifiedName> named() {
        return Collections.unmodifiableSortedSet(new TreeSet<>(named));
    }

    Plan managedView(ViewDefinition view) {
        return sources.managedView(view, environment.settings()).orElseGet(() -> definition(view));
    }

    void note(QualifiedName name) {
        named.add(name);
    }

    Analyzer withSettings(Map<String, String> changes) {
        return changes.isEmpty()
                ? this
                : new Analyzer(
                        schema,
                        new Environment(
                                environment.settings().with(changes), environment.database(), environment.now()),
                        sources,
                        named,
                        depth);
    }

    Schema schema() {
        return schema;
    }

    Environment environment() {
        return environment;
    }

    Sources sources() {
        return sources;
    }
}
