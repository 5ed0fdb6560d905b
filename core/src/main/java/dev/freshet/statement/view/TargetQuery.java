package dev.freshet.statement.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.analyze.merge.ColumnMerges;
import dev.freshet.analyze.names.Identifiers;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.TriggeredView;
import dev.freshet.collect.Lists;
import dev.freshet.error.Position;
import dev.freshet.function.Accumulator;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.view.triggered.DesignChecks;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Spells out, around a triggered view's query, what its target does to the rows: casts, defaults, the engine's merge and the TTL.
 * A step that would change nothing is left out, so the usual query stays as it is.
 */
final class TargetQuery {
    /** Names the subquery, since a qualified name is never taken for an alias. */
    private static final String ROWS = "given";

    private final TriggeredView view;
    private final TableDefinition target;
    private final Plan rows;
    private final DesignChecks design;
    private final List<ColumnDefinition> columns;
    private String query;

    /** The rows are those of the view's query. */
    TargetQuery(TriggeredView view, TableDefinition target, Plan rows) {
        this.view = view;
        this.target = target;
        this.rows = rows;
        this.design = new DesignChecks(view, target, rows);
        this.columns = Stream.concat(view.columnNames().stream().map(target::column), target.columns().stream())
                .filter(column -> !column.isEphemeral())
                .distinct()
                .toList();
        this.query = SqlText.oneLine(view.query().syntax());
    }

    /** The view's columns, and then the target's others. */
    List<ColumnDeclaration> columns() {
        return columns.stream()
                .map(column -> new ColumnDeclaration(
                        column.name(), type(column), ColumnDeclaration.Kind.PLAIN, null, null, null, Position.NONE))
                .toList();
    }

    /** A target holds a large total in several rows, and the view must hold it in one. */
    private Type type(ColumnDefinition column) {
        Type type = column.type();
        boolean isTotal = Types.isNumber(type)
                && !ColumnMerges.mergesByFunction(type)
                && !Identifiers.keyColumns(target).contains(column)
                && ((regroups() && ColumnMerges.summed(target).contains(column))
                        || (design.aggregates()
                                && given(column)
                                        .filter(value -> Types.isNumber(value.type())
                                                && !value.type().plain().equals(type.plain()))
                                        .isPresent()));
        return isTotal && !Types.isFloat(type) ? Accumulator.sumType(type).orNullIf(type.isNullable()) : type;
    }

    private Optional<Column> given(ColumnDefinition column) {
        return rows.columns().stream()
                .filter(each -> each.name().equals(column.name()))
                .findFirst();
    }

    private boolean regroups() {
        return target.tableEngine().merges() && !design.givesEachKeyOnce();
    }

    Query query() {
        boolean expires = !target.layout().ttl().isEmpty();
        if (regroups()
                || expires
                || !columns.stream()
                        .map(ColumnDefinition::name)
                        .toList()
                        .equals(view.query().columns())) {
            wrap(this::stored, "");
        }
        if (regroups()) {
            merge();
        }
        if (expires) {
            wrap(
                    TargetQuery::qualified,
                    target.layout().ttl().stream().map(this::isLive).collect(joining(" AND ", " WHERE ", "")));
        }
        return Parser.query(query);
    }

    private void wrap(Function<ColumnDefinition, String> value, String clauses) {
        String items = columns.stream()
                .map(column -> value.apply(column) + " AS " + Quoting.backQuoted(column.name()))
                .collect(joining(", "));
        query = "SELECT %s FROM (%s) AS %s%s".formatted(items, query, ROWS, clauses);
    }

    /** A default uses bare names, which are the aliases of the other columns after their casts. */
    private String stored(ColumnDefinition column) {
        String type = Quoting.string(type(column).toString());
        Expr fallback = column.declaration().expression();
        if (given(column).filter(value -> value.type().equals(type(column))).isPresent()) {
            return qualified(column);
        }
        if (given(column).isEmpty() && fallback == null) {
            return "defaultValueOfTypeName(%s)".formatted(type);
        }
        return "CAST(%s, %s)"
                .formatted(given(column).isPresent() ? qualified(column) : SqlText.of(requireNonNull(fallback)), type);
    }

    private void merge() {
        TableEngine engine = target.tableEngine();
        List<Expr> keys = Lists.concat(
                target.sortingKey(),
                Stream.ofNullable(target.layout().partitionBy()).toList());
        String by = keys.stream().map(this::qualified).distinct().collect(joining(", "));
        // The other engines go by the order of inserts, at least between equal versions, and a query cannot tell that.
        if (engine.combines()
                && !keys.isEmpty()
                && columns.stream().noneMatch(column -> column.name().contains("Map."))) {
            wrap(
                    column -> keys.stream().anyMatch(key -> qualified(key).equals(qualified(name(column))))
                            ? qualified(column)
                            : merged(column),
                    " GROUP BY " + by);
        } else {
            throw ViewConversion.refusal(
                    view,
                    "the engine %s of its target merges rows that its query keeps apart. Group the query by the target's sorting key, with MODIFY QUERY"
                            .formatted(target.engine()));
        }
    }

    private String merged(ColumnDefinition column) {
        String function = "any";
        if (column.type() instanceof Type.AggregateState state) {
            function = state.function() + "MergeState"
                    + (state.parameters().isEmpty() ? "" : "(" + String.join(", ", state.parameters()) + ")");
        } else if (column.type() instanceof Type.SimpleAggregate simple) {
            function = simple.function();
        } else if (ColumnMerges.summed(target).contains(column)) {
            function = "sum";
        }
        return function + "(" + qualified(column) + ")";
    }

    /** As in a table, a time of zero means never. */
    private String isLive(TableLayout.Ttl ttl) {
        String time = qualified(ttl.expiry());
        String spared = ttl.where() == null ? "" : " OR NOT ifNull(%s, 0)".formatted(qualified(ttl.where()));
        return "(%1$s > now() OR toUInt32(%1$s) = 0%2$s)".formatted("(" + time + ")", spared);
    }

    private static Expr name(ColumnDefinition column) {
        return new Expr.Identifier(List.of(column.name()), Position.NONE);
    }

    private static String qualified(ColumnDefinition column) {
        return ROWS + "." + Quoting.backQuoted(column.name());
    }

    private String qualified(Expr expression) {
        return SqlText.of(onRows(expression));
    }

    private Expr onRows(Expr expression) {
        return expression instanceof Expr.Identifier name
                        && !Identifiers.columns(name, target).isEmpty()
                ? new Expr.Identifier(Lists.concat(List.of(ROWS), name.parts()), Position.NONE)
                : Syntax.mapChildren(expression, this::onRows);
    }
}
