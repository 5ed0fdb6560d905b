package dev.freshet.statement;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.EMPTY_LIST_OF_COLUMNS_PASSED;
import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;
import static dev.freshet.error.ErrorCode.UNKNOWN_STORAGE;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.ColumnDefaults;
import dev.freshet.analyze.Scope;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.function.Stability;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.sql.ColumnDeclaration;
import dev.freshet.sql.Expr;
import dev.freshet.sql.SqlText;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks a table's definition, when it is created and after each ALTER. */
final class TableChecks {
    private static final int MOST_COLUMNS = 10_000;

    private TableChecks() {}

    /** Gives a column that has only an expression that expression's type. */
    static List<ColumnDeclaration> typed(List<ColumnDeclaration> columns, Analyzer analyzer) {
        List<Column> known = new ArrayList<>();
        columns.stream()
                .filter(column -> column.type() != null)
                .forEach(column -> known.add(new Column(column.name(), requireNonNull(column.type()))));
        List<ColumnDeclaration> typed = new ArrayList<>();
        for (ColumnDeclaration column : columns) {
            Type type = column.type();
            if (type == null) {
                if (column.expression() == null) {
                    throw new QueryException(
                            SYNTAX_ERROR,
                            column.position(),
                            "Column " + Quoting.backQuoted(column.name()) + " needs a type or a default");
                }
                type = analyzer.scalar(column.expression(), Scope.of(known)).type();
                known.add(new Column(column.name(), type));
            }
            typed.add(new ColumnDeclaration(
                    column.name(),
                    type,
                    column.kind(),
                    column.expression(),
                    column.comment(),
                    column.ttl(),
                    column.position()));
        }
        return typed;
    }

    static void check(TableDefinition table, Analyzer analyzer) {
        if (table.columns().stream().noneMatch(ColumnDefinition::isOrdinary)
                || table.columns().size() > MOST_COLUMNS) {
            throw new QueryException(
                    EMPTY_LIST_OF_COLUMNS_PASSED, "A table needs from 1 to " + MOST_COLUMNS + " ordinary columns");
        }
        Creation.requireDistinct(
                table.columns().stream().map(ColumnDefinition::name).toList(), Position.NONE);
        table.columns().forEach(TableChecks::checkColumn);
        Settings settings = table.settings();
        Expr.Call engine = requireNonNull(table.layout().engine());
        if (!engine.name().equals("MergeTree") || !engine.arguments().isEmpty()) {
            throw new QueryException(
                    UNKNOWN_STORAGE, engine.position(), "The engine " + SqlText.of(engine) + " is not supported");
        }
        if (!table.layout().ttl().isEmpty()
                || !table.constraints().isEmpty()
                || table.columns().stream()
                        .anyMatch(column -> column.declaration().ttl() != null)) {
            throw new QueryException(NOT_IMPLEMENTED, "TTL and constraints are not supported");
        }
        ColumnDefaults.complete(analyzer, table, new HashMap<>(), Map.of());
        Scope scope = analyzer.scope(table, table.scan());
        for (Expr key : table.keys()) {
            Expression value = analyzer.scalar(key, scope);
            if (Expressions.hasSubquery(value)
                    || Expressions.has(value, Stability.VOLATILE)
                    || Expressions.has(value, Stability.STATEMENT)) {
                throw new QueryException(BAD_ARGUMENTS, key.position(), "A key must depend on its row alone");
            }
            if (value.type().isNullable() && !settings.get(ObjectSettings.ALLOW_NULLABLE_KEY)) {
                throw new QueryException(
                        ILLEGAL_COLUMN,
                        key.position(),
                        "The key " + SqlText.of(key) + " is Nullable, which needs SETTINGS allow_nullable_key = 1");
            }
        }
    }

    private static void checkColumn(ColumnDefinition column) {
        Position position = column.declaration().position();
        if (column.name().equals(HiddenColumn.BLOCK_NUMBER.storedName())
                || column.name().equals(HiddenColumn.BLOCK_OFFSET.storedName())) {
            throw new QueryException(
                    ILLEGAL_COLUMN,
                    position,
                    "The name " + column.name() + " is taken by a column that every table has");
        }
        if (column.type().toString().matches(".*\\bNothing\\b(\\).*)?")
                || column.type().base() instanceof Type.Interval) {
            throw new QueryException(
                    ILLEGAL_COLUMN,
                    position,
                    "Column %s cannot be stored with the type %s"
                            .formatted(Quoting.backQuoted(column.name()), column.type()));
        }
    }
}
