package dev.freshet.analyze.table;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.BAD_TTL_EXPRESSION;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.ColumnDefaults;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.type.Types;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a table's TTL clauses ask for at one moment, on rows that have the columns of its scan. */
public final class Expiry {
    private final Analyzer analyzer;
    private final TableDefinition table;
    private final Plan rows;
    private final Scope scope;

    public Expiry(Analyzer analyzer, TableDefinition table, Plan rows) {
        this.analyzer = analyzer.inDatabaseOf(table.name());
        this.table = table;
        this.rows = rows;
        this.scope = analyzer.scope(table, rows);
    }

    public static boolean appliesTo(TableDefinition table) {
        return !table.layout().ttl().isEmpty()
                || table.columns().stream()
                        .anyMatch(column -> column.declaration().ttl() != null);
    }

    /** True for the rows that are to go. */
    public Expression rowsDue() {
        return Expressions.or(table.layout().ttl().stream()
                .filter(ttl -> ttl.groupBy().isEmpty())
                .map(this::isDue)
                .toList());
    }

    public List<Rollup> rollups() {
        return table.layout().ttl().stream()
                .filter(ttl -> !ttl.groupBy().isEmpty())
                .map(ttl -> new Rollup(analyzer, table, ttl, rows, scope, isDue(ttl)))
                .toList();
    }

    private Expression isDue(TableLayout.Ttl ttl) {
        return Expressions.and(List.of(
                hasPassed(ttl.expiry()),
                ttl.where() == null ? Expressions.TRUE : analyzer.condition(ttl.where(), scope)));
    }

    /** The new value of each column that has a TTL: its default, once the time has passed. */
    public Map<Column, Expression> values() {
        Map<Column, Expression> values = new LinkedHashMap<>();
        List<ColumnDefinition> stored = table.storedColumns();
        for (int i = 0; i < stored.size(); i++) {
            ColumnDeclaration declared = stored.get(i).declaration();
            Column column = rows.columns().get(i);
            if (declared.ttl() != null) {
                Expression fallback = declared.expression() == null
                        ? Expressions.defaultOf(column.type())
                        : ColumnDefaults.forStorage(analyzer.scalar(declared.expression(), scope), column.type());
                values.put(
                        column,
                        Expressions.cast(
                                Expressions.call("if", hasPassed(declared.ttl()), fallback, column), column.type()));
            }
        }
        return values;
    }

    /** True for the rows in which {@link #values} would change something. */
    public Expression valuesDue() {
        return Expressions.or(values().entrySet().stream()
                .map(value -> Expressions.call(
                        "not", Expressions.call("isNotDistinctFrom", value.getKey(), value.getValue())))
                .toList());
    }

    private Expression hasPassed(Expr syntax) {
        Expression time = analyzer.scalar(syntax, scope);
        if (!Types.isTemporal(time.type()) || time.type().isNullable()) {
            throw new QueryException(
                    BAD_TTL_EXPRESSION, syntax.position(), "A TTL must be a Date or a DateTime, not " + time.type());
        }
        if (Expressions.columns(time).isEmpty() || !Expressions.dependsOnRowAlone(time)) {
            throw new QueryException(
                    BAD_ARGUMENTS, syntax.position(), "A TTL must depend on its row, and on nothing else");
        }
        Expression now = new Expression.Literal(
                Types.DATE_TIME,
                Instant.ofEpochSecond(analyzer.environment().now().getEpochSecond()));
        // As in ClickHouse, a time of zero means never.
        return Expressions.and(List.of(
                Expressions.call("lessOrEquals", time, now),
                Expressions.call("notEquals", time, Expressions.defaultOf(time.type()))));
    }
}
