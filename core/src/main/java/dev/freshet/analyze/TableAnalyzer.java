package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.ILLEGAL_FINAL;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.NO_SUCH_COLUMN_IN_TABLE;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;

import dev.freshet.analyze.names.Relation;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.PlainView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Analyzes a name in FROM: a WITH query, a system table, a table or a view. */
record TableAnalyzer(QueryContext context, List<Expr> laterClauses) {
    TableAnalyzer(QueryContext context) {
        this(context, List.of());
    }

    Relation analyze(From.Table table) {
        Analyzer analyzer = context.analyzer();
        QualifiedName name =
                analyzer.schema().resolve(table.name(), analyzer.environment().database(), analyzer.authority());
        List<List<String>> qualifiers = TableScopes.qualifiers(name, table.alias());
        QueryContext.NamedQuery named =
                table.name().database() == null ? context.queries().get(name.table()) : null;
        if (named != null) {
            return plain(named.rows().get(), table, name, qualifiers);
        } else if (InformationSchema.isNamed(name.database())
                && !analyzer.schema().hasDatabase(name.database())) {
            return plain(InformationSchema.table(name, analyzer), table, name, qualifiers);
        } else if (name.database().equals(Schema.SYSTEM)) {
            analyzer.note(name);
            if (name.table().equals("one")) {
                return FromAnalyzer.one(qualifiers);
            }
            Plan rows = analyzer.systemTable(name)
                    .orElseThrow(() -> new QueryException(UNKNOWN_TABLE, "Table " + name + " does not exist"));
            return Restrictions.rows(analyzer, name, plain(rows, table, name, qualifiers));
        }
        boolean hasSomeColumns = analyzer.requireColumns(name);
        if (hasSomeColumns && table.sample() != null) {
            // Which samples a row falls in gives away its sampling key.
            analyzer.requireReading(name);
        }
        Definition definition = analyzer.schema().get(name);
        analyzer.note(name);
        Relation rows = Restrictions.rows(analyzer, name, defined(definition, table, qualifiers));
        return hasSomeColumns ? Restrictions.columns(analyzer, name, rows) : rows;
    }

    private Relation defined(Definition definition, From.Table table, List<List<String>> qualifiers) {
        Analyzer analyzer = context.analyzer();
        if (definition instanceof TableDefinition stored) {
            Relation rows = stored(stored, table, qualifiers);
            return new Relation(rows.plan(), widenStar(stored, rows.scope()), rows.prefiltered(), rows.order());
        }
        if (definition instanceof StreamDefinition stream) {
            refuseSample(table, stream.name());
            ViewRights rights = new ViewRights(analyzer.schema());
            rights.requireRows(analyzer.authority(), stream.source());
            rights.requireUnfiltered(analyzer.authority(), stream.source(), "reading a stream on it");
            return StreamAnalyzer.analyze(analyzer, stream, table.isFinal(), qualifiers);
        }
        ViewDefinition view = (ViewDefinition) definition;
        if (view instanceof TargetView) {
            return target(view, table, qualifiers);
        }
        if (view instanceof ManagedView managed) {
            Relation rows =
                    plain(fenced(view, Plans.fresh(analyzer.managedView(managed))), table, view.name(), qualifiers);
            return new Relation(rows.plan(), rows.scope().without(analyzer.unseen(managed)));
        }
        return plain(fenced(view, analyzer.inlined(view)), table, view.name(), qualifiers);
    }

    /** Settings can add the computed columns to {@code *}, where the ALIAS columns come last. */
    private Scope widenStar(TableDefinition table, Scope scope) {
        boolean aliases = context.setting(QuerySettings.STAR_HAS_ALIASES);
        boolean materialized = context.setting(QuerySettings.STAR_HAS_MATERIALIZED);
        if (!aliases && !materialized) {
            return scope;
        }
        List<Scope.Entry> first = new ArrayList<>();
        List<Scope.Entry> last = new ArrayList<>();
        for (Scope.Entry entry : scope.entries()) {
            ColumnDeclaration.Kind kind =
                    table.find(entry.name()).map(ColumnDefinition::kind).orElse(ColumnDeclaration.Kind.PLAIN);
            Scope.Entry shown = new Scope.Entry(entry.name(), entry.value(), entry.qualifiers(), true);
            if (aliases && kind == ColumnDeclaration.Kind.ALIAS) {
                last.add(shown);
            } else {
                first.add(materialized && kind == ColumnDeclaration.Kind.MATERIALIZED ? shown : entry);
            }
        }
        return new Scope(Lists.concat(first, last));
    }

    private static Relation plain(Plan rows, From.Table table, QualifiedName name, List<List<String>> qualifiers) {
        refuseSample(table, name);
        return new Relation(rows, Scope.of(rows.columns(), qualifiers));
    }

    private static void refuseSample(From.Table table, QualifiedName name) {
        if (table.sample() != null) {
            throw Sampling.unsupported(name);
        }
    }

    /** The engine may try a reader's conditions on rows that the view leaves out, and an error would quote them. */
    private Plan fenced(ViewDefinition view, Plan rows) {
        Analyzer analyzer = context.analyzer();
        boolean shields = new ViewRights(analyzer.schema()).shields(analyzer.authority(), view);
        if (shields) {
            analyzer.sources().shielded(view);
        }
        boolean needsFence = shields
                && Plans.nodes(rows).stream()
                        .anyMatch(node -> node instanceof Plan.Filter || node instanceof Plan.Join);
        return needsFence ? Plans.fenced(rows) : rows;
    }

    private Relation stored(TableDefinition known, From.Table syntax, List<List<String>> qualifiers) {
        Analyzer analyzer = context.analyzer();
        TableDefinition table = analyzer.sources().current(known);
        if (table.engine().equals(TableEngine.MERGE)) {
            return merged(table, syntax, qualifiers);
        }
        Optional<QualifiedName> local = table.forwardsTo();
        return local.isPresent() && !analyzer.hasBlockOf(table)
                ? distributed(table, local.get(), syntax, qualifiers)
                : Sampling.apply(
                        analyzer, table, whole(table, syntax.isFinal(), qualifiers), syntax.sample(), qualifiers);
    }

    private Relation merged(TableDefinition table, From.Table syntax, List<List<String>> qualifiers) {
        Analyzer analyzer = context.analyzer();
        analyzer.schema().requireNoChain(table);
        List<String> words = table.tableEngine().arguments();
        List<ColumnDefinition> own =
                table.columns().stream().filter(column -> !column.isEphemeral()).toList();
        Plan rows = MergedTables.matching(analyzer, words.get(0), words.get(1))
                .rows(own.stream().map(ColumnDefinition::field).toList(), syntax.isFinal(), syntax.sample());
        Scope scope = Scope.of(rows.columns(), qualifiers)
                .map(entry -> table.find(entry.name())
                                .filter(ColumnDefinition::isOrdinary)
                                .isPresent()
                        ? entry
                        : entry.hidden());
        return new Relation(rows, scope.without(analyzer.unseen(table)));
    }

    /** A Distributed table reads as its local table, under its own columns. The reader must be allowed both. */
    private Relation distributed(
            TableDefinition table, QualifiedName name, From.Table syntax, List<List<String>> qualifiers) {
        Analyzer analyzer = context.analyzer();
        analyzer.schema().requireNoChain(table);
        if (table.tableEngine().family() == TableEngine.Family.BUFFER
                && analyzer.schema().find(name).orElse(null) instanceof TableDefinition target
                && target.tableEngine().family() == TableEngine.Family.NULL) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "Reading the Buffer table %s is not supported, as it holds no rows back and its destination has the engine Null"
                            .formatted(table.name()));
        }
        Relation local = new TableAnalyzer(new QueryContext(analyzer.withoutBlocks()), laterClauses)
                .analyze(new From.Table(name.syntax(), null, syntax.isFinal(), syntax.sample()));
        Set<String> unseen = analyzer.unseen(table);
        List<Scope.Entry> entries = new ArrayList<>();
        for (ColumnDefinition column : table.columns()) {
            Scope.Entry entry = local.scope().find(column.name()).orElse(null);
            if (entry != null) {
                entries.add(new Scope.Entry(
                        column.name(),
                        Expressions.cast(entry.value(), column.type()),
                        qualifiers,
                        column.isOrdinary()));
            } else if (column.isOrdinary() && !unseen.contains(column.name())) {
                throw new QueryException(
                        NO_SUCH_COLUMN_IN_TABLE,
                        "%s has the column %s, which its local table %s lacks"
                                .formatted(table.name(), Quoting.backQuoted(column.name()), name));
            }
        }
        Stream.concat(Stream.of(Sampling.FACTOR), TableScopes.VIRTUAL.stream())
                .flatMap(virtual -> local.scope().find(virtual).stream())
                .forEach(virtual -> entries.add(new Scope.Entry(virtual.name(), virtual.value(), qualifiers, false)));
        return new Relation(local.plan(), new Scope(entries).without(unseen), local.prefiltered(), local.order());
    }

    private Relation whole(TableDefinition table, boolean isFinal, List<List<String>> qualifiers) {
        Analyzer analyzer = context.analyzer();
        boolean merges = table.tableEngine().merges();
        if (isFinal && !merges) {
            throw new QueryException(ILLEGAL_FINAL, "The engine " + table.engine() + " does not support FINAL");
        }
        Plan rows = analyzer.rowsOf(table);
        Scope scope = TableScopes.of(analyzer, table, rows, qualifiers)
                .without(analyzer.unseen(table))
                .plus(TableScopes.virtual(analyzer, table, rows, qualifiers, laterClauses));
        if (table.tableEngine().keepsFirstOfKey()) {
            List<Expression> keys = table.tableEngine().joinKeys().stream()
                    .map(key -> scope.find(key).orElseThrow().value())
                    .toList();
            return new Relation(
                    Plans.firstOfEach(
                            rows,
                            keys,
                            Stream.of(HiddenColumn.BLOCK_NUMBER, HiddenColumn.BLOCK_OFFSET)
                                    .map(hidden -> SortKey.ascending(hidden.in(rows)))
                                    .toList()),
                    scope);
        }
        if (!merges || !(isFinal || context.setting(QuerySettings.FINAL))) {
            return new Relation(rows, scope);
        }
        return new Relation(
                MergeRules.read(analyzer, table, rows),
                scope,
                condition -> MergeRules.read(analyzer, table, Plans.filter(rows, condition)),
                MergeRules.keys(analyzer, table, rows));
    }

    /** A triggered view reads as its target, with {@code *} standing for the view's own columns. */
    private Relation target(ViewDefinition view, From.Table syntax, List<List<String>> qualifiers) {
        TableDefinition table = context.analyzer().schema().writable(view.name());
        Relation target = Restrictions.rows(context.analyzer(), table.name(), stored(table, syntax, qualifiers));
        Scope own = new Scope(view.columnNames().stream()
                .flatMap(name -> target.scope().find(name).stream())
                .map(entry -> new Scope.Entry(entry.name(), entry.value(), entry.qualifiers(), true))
                .toList());
        return new Relation(
                target.plan(), own.plus(target.scope().map(Scope.Entry::hidden)), target.prefiltered(), target.order());
    }

    /** A view with parameters, called as {@code view(name = value, ..)}. */
    Optional<Plan> call(Expr.Call call, ExpressionAnalyzer expressions) {
        Analyzer analyzer = context.analyzer();
        QualifiedName bare = new QualifiedName(analyzer.environment().database(), call.name());
        int dot = call.name().indexOf('.');
        Optional<Definition> found = analyzer.schema()
                .find(bare)
                .or(() -> dot < 0
                        ? Optional.empty()
                        : analyzer.schema()
                                .find(new QualifiedName(
                                        call.name().substring(0, dot),
                                        call.name().substring(dot + 1))));
        if (!(found.orElse(null) instanceof PlainView view)) {
            return Optional.empty();
        }
        analyzer.requireReading(view.name());
        Map<String, Expression> arguments = new HashMap<>();
        for (Expr argument : call.arguments()) {
            if (!(argument instanceof Expr.Call pair
                    && pair.name().equals("equals")
                    && pair.arguments().get(0) instanceof Expr.Identifier name)) {
                throw new QueryException(
                        BAD_ARGUMENTS, argument.position(), "A view's arguments have the form name = value");
            }
            arguments.put(
                    String.join(".", name.parts()),
                    expressions.analyze(pair.arguments().get(1)));
        }
        analyzer.note(view.name());
        Plan rows = fenced(view, analyzer.definition(view, arguments));
        return Optional.of(Restrictions.rows(analyzer, view.name(), new Relation(rows, Scope.of(rows.columns())))
                .plan());
    }
}
