package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.TOO_DEEP_RECURSION;
import static dev.freshet.error.ErrorCode.UNKNOWN_QUERY_PARAMETER;

import dev.freshet.access.Authority;
import dev.freshet.analyze.dictionary.DictionaryRows;
import dev.freshet.analyze.expired.KeptViewAnalyzer;
import dev.freshet.analyze.names.Aliases;
import dev.freshet.analyze.names.Relation;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Projections;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StoredQuery;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.Trigger;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.function.Stability;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Quoting;
import dev.freshet.type.Types;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The analyzer's entry: turns one statement's queries and expressions into plans, against one schema. */
public final class Analyzer {
    private static final int MAX_NESTED_VIEWS = 100;

    /**
     * What stands in for parameters and tables within one query. Views that the query reads do not inherit it.
     *
     * @param blocks replace tables by rows that have the columns of their scans
     * @param hider stands in for the rows of each managed view. This alone reaches into plain views and dictionaries
     */
    private record Substitutions(
            Function<Expr.Parameter, Optional<Expression>> parameters,
            Map<QualifiedName, Plan> blocks,
            @Nullable UnaryOperator<Plan> hider) {
        static final Substitutions NONE = new Substitutions(parameter -> Optional.empty(), Map.of());

        Substitutions(Function<Expr.Parameter, Optional<Expression>> parameters, Map<QualifiedName, Plan> blocks) {
            this(parameters, blocks, null);
        }

        Substitutions hiding(@Nullable UnaryOperator<Plan> other) {
            return new Substitutions(parameters, blocks, other);
        }

        Substitutions forNested() {
            return NONE.hiding(hider);
        }
    }

    private final Schema schema;
    private final Environment environment;
    private final Sources sources;
    private final Authority authority;
    private final Substitutions substitutions;
    private final SortedSet<QualifiedName> named;
    private final int depth;

    /** The view whose query this analyzes, if any. */
    private final @Nullable ViewDefinition owner;

    /** Makes an analyzer that checks no rights, for plans that the system builds. */
    public Analyzer(Schema schema, Environment environment, Sources sources) {
        this(schema, environment, sources, Authority.unchecked(schema.policies()));
    }

    public Analyzer(Schema schema, Environment environment, Sources sources, Authority authority) {
        this(schema, environment, sources, authority, Substitutions.NONE, new TreeSet<>(), 0, null);
    }

    private Analyzer(
            Schema schema,
            Environment environment,
            Sources sources,
            Authority authority,
            Substitutions substitutions,
            SortedSet<QualifiedName> named,
            int depth,
            @Nullable ViewDefinition owner) {
        this.schema = schema;
        this.environment = environment;
        this.sources = sources;
        this.authority = authority;
        this.substitutions = substitutions;
        this.named = named;
        this.depth = depth;
        this.owner = owner;
    }

    /** A plan whose columns carry the result's names. */
    public Plan query(Query query) {
        return limited(
                query instanceof Query.Select select
                        ? new SelectAnalyzer(select, new QueryContext(this), depth == 0, false).analyze()
                        : QueryAnalyzer.analyze(query, new QueryContext(this)),
                query);
    }

    /** Applies the settings limit and offset, which hold for a statement's own query and for none that a view has. */
    private Plan limited(Plan rows, Query query) {
        Settings settings = environment.settings().with(query.last().settings());
        if (depth == 0) {
            sources.checkReading(rows, settings);
        }
        long limit = settings.get(QuerySettings.LIMIT);
        long offset = settings.get(QuerySettings.OFFSET);
        if (depth > 0 || limit + offset == 0) {
            return rows;
        }
        // ClickHouse limits each SELECT of a union by itself, and lets ties pass the limit.
        if (!(query instanceof Query.Select select)
                || (select.limit() != null && select.limit().withTies())) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    query.position(),
                    "The settings limit and offset are not supported with a union or WITH TIES. Use LIMIT");
        }
        Plan some = new Plan.Limit(rows, limit == 0 ? Plan.Limit.ALL : limit, offset);
        sources.limited(rows, some);
        return some;
    }

    /** What a client gets. The second plan gives the one extra row of WITH TOTALS. */
    public record Result(Plan rows, @Nullable Plan totals) {}

    /** As {@link #query}, with exactly the names that ClickHouse gives a client. A view's columns keep plainer ones. */
    public Result result(Query query) {
        Result all = query instanceof Query.Select select
                ? new SelectAnalyzer(select, new QueryContext(this), true, true).analyzeWithTotals()
                : new Result(QueryAnalyzer.analyze(query, new QueryContext(this), true), null);
        return new Result(limited(all.rows(), query), all.totals());
    }

    /** The columns of a table, a view, a table function or a subquery, as {@code SELECT *} gives them. */
    public Plan relation(From from) {
        return FromAnalyzer.star(new FromAnalyzer(new QueryContext(this), Aliases.NONE, List.of()).analyze(from));
    }

    public Plan relation(QualifiedName name) {
        return relation(new From.Table(name.syntax()));
    }

    /** The query of a plain or a managed view, under the view's own column names. */
    public Plan definition(ViewDefinition view) {
        return view instanceof ManagedView managed && managed.keepsExpiredRows()
                ? kept(managed).definition()
                : inside(view, Substitutions.NONE).definition();
    }

    /** What is folded must be the same for everyone, so neither the caller's rights nor the caller's settings enter this analysis. */
    public KeptViewAnalyzer kept(ManagedView view) {
        Settings settings = QuerySettings.DEFAULTS.with(Map.of(
                QuerySettings.VIEW_READ_MODE.name(),
                environment.settings().get(QuerySettings.VIEW_READ_MODE).name()));
        Analyzer neutral = new Analyzer(
                schema,
                environment.with(settings, environment.database()),
                sources,
                Authority.unchecked(schema.policies()),
                Substitutions.NONE,
                new TreeSet<>(),
                depth,
                owner);
        return new KeptViewAnalyzer(
                view,
                schema,
                hider -> neutral.inside(view, Substitutions.NONE.hiding(hider)).definition());
    }

    /** A query that belongs to the view, and so has its database, settings and rights. */
    public Plan queryOf(ViewDefinition view, Query query) {
        return inside(view, Substitutions.NONE).analyzer().query(query);
    }

    /** The rows that a dictionary's source on another host has now, one for each key. */
    public Plan fetched(DictionaryView view) {
        return DictionaryRows.oneForEachKey(
                view.dictionary(), queryOf(view, view.query().syntax()));
    }

    /** For the condition of a row policy, which neither the reader's rights nor the reader's settings may change. */
    public Analyzer forPolicyOn(QualifiedName table) {
        return new Analyzer(
                schema,
                environment.with(QuerySettings.DEFAULTS, table.database()),
                sources,
                Authority.unchecked(schema.policies()),
                Substitutions.NONE,
                new TreeSet<>(),
                depth + 1,
                null);
    }

    /** Analyzes a view with this analyzer's parameters, which fails if it reads itself. */
    public void check(ViewDefinition view) {
        inside(view, substitutions).definition();
    }

    DictionaryRows dictionary(DictionaryView view) {
        authority.requireUnfiltered(view.name().place(), "lookups in it");
        if (new ViewRights(schema).shields(authority, view)) {
            sources.shielded(view);
        }
        return inside(view, Substitutions.NONE).dictionary(view);
    }

    /** The text of an argument that is a name, with or without quotes, or a constant such as {@code currentDatabase()}. */
    public String word(Expr argument) {
        if (argument instanceof Expr.Identifier name) {
            return String.join(".", name.parts());
        }
        if (constant(argument).value() instanceof String text) {
            return text;
        }
        throw new QueryException(BAD_ARGUMENTS, argument.position(), "A name or a string is needed here");
    }

    /** The query of a view with parameters. */
    Plan definition(ViewDefinition view, Map<String, Expression> arguments) {
        return inside(
                        view,
                        new Substitutions(parameter -> Optional.ofNullable(arguments.get(parameter.name())), Map.of()))
                .definition();
    }

    /** What a trigger makes of an inserted block, which stands for its source wherever the query names that. */
    public Plan triggered(ViewDefinition view, Trigger trigger, Plan block) {
        return inside(view, new Substitutions(Substitutions.NONE.parameters(), Map.of(trigger.source(), block)))
                .rows(trigger);
    }

    private ViewAnalyzer inside(ViewDefinition view, Substitutions own) {
        if (depth >= MAX_NESTED_VIEWS) {
            throw new QueryException(
                    TOO_DEEP_RECURSION,
                    "Views are nested more than %d deep, or read themselves".formatted(MAX_NESTED_VIEWS));
        }
        StoredQuery query = view.query();
        Environment stored = environment.with(
                environment.settings().without(QuerySettings.SEMANTIC).with(query.settings()), query.database());
        return new ViewAnalyzer(
                view,
                new Analyzer(
                        schema,
                        stored,
                        sources,
                        view instanceof DictionaryView
                                ? authority.insideDictionary(query.definer())
                                : authority.inside(query.definer()),
                        view instanceof ManagedView ? own : own.hiding(substitutions.hider()),
                        new TreeSet<>(),
                        depth + 1,
                        view));
    }

    /** For the expressions in a table's definition, whose bare names must not follow the database of whoever uses it. */
    public Analyzer inDatabaseOf(QualifiedName table) {
        return new Analyzer(
                schema,
                environment.with(environment.settings(), table.database()),
                sources,
                authority.withoutSession(),
                substitutions,
                named,
                depth,
                owner);
    }

    /** Returns an analyzer that checks no rights, since listing a view's columns needs no right to its rows. */
    public Analyzer unchecked() {
        return new Analyzer(schema, environment, sources);
    }

    /** An analyzer in which every parameter holds some value of its type, to check a view that is yet to be called. */
    public Analyzer withSampleParameters() {
        Substitutions samples = new Substitutions(
                parameter -> Optional.of(
                        Types.isString(parameter.type())
                                ? Expressions.literal("UTC")
                                : Types.isNumber(parameter.type())
                                        ? Expressions.TRUE
                                        : Expressions.defaultOf(parameter.type())),
                Map.of());
        return new Analyzer(schema, environment, sources, authority, samples, named, depth, owner);
    }

    /** An expression on one row at a time, such as a default or a key. If it can use columns, it is a table's own, and the session's settings do not change its meaning. */
    public Expression scalar(Expr expression, Scope scope) {
        return (scope.entries().isEmpty() ? this : without(QuerySettings.SEMANTIC)).stated(expression, scope);
    }

    /** An expression on one row at a time that the statement itself gives, such as a value of an UPDATE. */
    public Expression stated(Expr expression, Scope scope) {
        return new ExpressionAnalyzer(new QueryContext(this), Aliases.of(List.of(expression)), scope, null)
                .analyze(expression);
    }

    public Expression condition(Expr expression, Scope scope) {
        return ExpressionAnalyzer.requireCondition(scalar(expression, scope), expression);
    }

    public Expression statedCondition(Expr expression, Scope scope) {
        return ExpressionAnalyzer.requireCondition(stated(expression, scope), expression);
    }

    /** This analyzer with some settings at their defaults. */
    Analyzer without(List<String> names) {
        Settings settings = environment.settings();
        return Collections.disjoint(names, settings.changed().keySet()) ? this : under(settings.without(names));
    }

    private Analyzer under(Settings settings) {
        return new Analyzer(
                schema,
                environment.with(settings, environment.database()),
                sources,
                authority,
                substitutions,
                named,
                depth,
                owner);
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
        return TableScopes.of(this, table, rows, TableScopes.qualifiers(table.name(), null));
    }

    /** As {@link #scope}, for the expressions of an UPDATE or a DELETE, which must not reach a column that is kept from the user. */
    public Scope grantedScope(TableDefinition table, Plan rows) {
        Scope all = scope(table, rows);
        return authority.hasOnlyOnColumns(Privilege.SELECT, table.name().place())
                ? Restrictions.granted(authority, table.name(), all)
                : all;
    }

    /** The rows of a table's scan that the reader's policies pass. */
    public Plan passingPolicies(TableDefinition table, Plan.Scan scan) {
        return Restrictions.rows(this, table.name(), new Relation(scan, scope(table, scan)))
                .plan();
    }

    /** The tables and views that the analyzed queries named. */
    public SortedSet<QualifiedName> named() {
        return Collections.unmodifiableSortedSet(new TreeSet<>(named));
    }

    Expression parameter(Expr.Parameter parameter) {
        return Expressions.cast(
                substitutions
                        .parameters()
                        .apply(parameter)
                        .orElseThrow(() -> new QueryException(
                                UNKNOWN_QUERY_PARAMETER,
                                "The parameter " + Quoting.backQuoted(parameter.name()) + " has no value")),
                Types.inZone(parameter.type(), environment.zone()));
    }

    /** A system table's rows, unless some new ones stand for it. */
    Optional<Plan> systemTable(QualifiedName name) {
        return Optional.ofNullable(substitutions.blocks().get(name))
                .map(Plans::fresh)
                .or(() -> sources.systemTable(name.table(), authority));
    }

    /** Whether an inserted block stands for the table. */
    boolean hasBlockOf(TableDefinition table) {
        return substitutions.blocks().containsKey(table.name());
    }

    /** For a table that the query reaches through another, where no inserted block stands for it. */
    Analyzer withoutBlocks() {
        return new Analyzer(schema, environment, sources, authority, substitutions.forNested(), named, depth, owner);
    }

    /** For the tables that a query finds by a pattern, which are not among those that it names. */
    Analyzer withoutNotes() {
        return new Analyzer(schema, environment, sources, authority, substitutions, new TreeSet<>(), depth, owner);
    }

    Plan rowsOf(TableDefinition table) {
        Plan block = substitutions.blocks().get(table.name());
        if (block == null && table.isQueue()) {
            if (isInsideView()) {
                throw Sources.onlyForTriggers(table);
            }
            return sources.pendingMessages(table, environment.settings());
        }
        return block == null ? table.scan() : Plans.fresh(block);
    }

    public Authority authority() {
        return authority;
    }

    /** As {@link #requireReading}, where a right to some columns will do. Returns whether that is all that the reader has. */
    boolean requireColumns(QualifiedName name) {
        boolean isPartial = authority.hasOnlyOnColumns(Privilege.SELECT, name.place()) && !Projections.isView(name);
        if (isPartial) {
            new ViewRights(schema).requireBehind(authority, Privilege.SELECT, name);
        } else {
            requireReading(name);
        }
        return isPartial;
    }

    /** Fails unless the query may read the table or the view. A view may read its own inner table. */
    void requireReading(QualifiedName name) {
        if (owner == null || !owner.innerTable().equals(Optional.of(name))) {
            new ViewRights(schema).require(authority, Privilege.SELECT, name);
        }
    }

    Plan managedView(ManagedView view) {
        new ViewRights(schema).requireQuery(authority, view);
        Plan rows = sources.managedView(view, environment.settings()).orElseGet(() -> inlined(view));
        UnaryOperator<Plan> hider = substitutions.hider();
        return hider == null ? rows : hider.apply(rows);
    }

    /** The rows of a plain or a managed view, by its query. */
    Plan inlined(ViewDefinition view) {
        // A view that is evaluated once would hide its tables from a view that folds their rows.
        return isInsideView() && (substitutions.hider() == null || view instanceof ManagedView)
                ? sources.inlined(view, environment.settings(), () -> definition(view))
                : definition(view);
    }

    /** Only a policy's condition lies below the statement without lying in a view. */
    boolean isInsidePolicy() {
        return depth > 0 && owner == null;
    }

    /** Whether the function is a form of IN, whose second argument may name a table. */
    public static boolean isMembership(String function) {
        return CallAnalyzer.IN.matcher(function).matches();
    }

    boolean isInsideView() {
        return owner != null;
    }

    /** The names of the table's columns that are newer than the view being analyzed. */
    Set<String> unseen(TableDefinition table) {
        return table.columns().stream()
                .filter(column -> owner != null && !owner.sees(table, column))
                .map(ColumnDefinition::name)
                .collect(Collectors.toSet());
    }

    /** The same for a managed view whose query has changed. */
    Set<String> unseen(ManagedView view) {
        List<String> known = owner == null ? null : owner.query().knownColumns().get(view.id());
        return view.columnNames().stream()
                .filter(name -> known != null && !known.contains(name))
                .collect(Collectors.toSet());
    }

    void note(QualifiedName name) {
        named.add(name);
    }

    Analyzer withSettings(Map<String, String> changes) {
        authority.requireSettings(changes);
        return changes.isEmpty() ? this : under(environment.settings().with(changes));
    }

    Schema schema() {
        return schema;
    }

    public Environment environment() {
        return environment;
    }

    Sources sources() {
        return sources;
    }
}
