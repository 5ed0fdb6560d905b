package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.EMPTY_LIST_OF_COLUMNS_PASSED;
import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER;
import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.ColumnDefaults;
import dev.freshet.analyze.MergeRules;
import dev.freshet.analyze.names.Identifiers;
import dev.freshet.analyze.names.Scope;
import dev.freshet.analyze.table.Expiry;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.TtlDefiners;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks a table's definition, when it is created and after each ALTER. */
final class TableChecks {
    private static final int MAX_COLUMNS = 10_000;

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
                || table.columns().size() > MAX_COLUMNS) {
            throw new QueryException(
                    EMPTY_LIST_OF_COLUMNS_PASSED, "A table needs from 1 to " + MAX_COLUMNS + " ordinary columns");
        }
        ColumnDefinition.requireDistinct(
                table.columns().stream().map(ColumnDefinition::name).toList(), Position.NONE);
        table.columns().forEach(TableChecks::checkColumn);
        for (ColumnDefinition column : table.columns()) {
            if (column.kind() == ColumnDeclaration.Kind.ALIAS && Identifiers.usesEphemeral(column, table)) {
                throw new QueryException(
                        ILLEGAL_COLUMN,
                        "The ALIAS " + Quoting.backQuoted(column.name()) + " cannot use an EPHEMERAL column");
            }
        }
        Settings settings = table.settings();
        EngineChecks.check(table);
        ColumnDefaults.complete(analyzer, table, new HashMap<>(), Map.of());
        Scope scope = analyzer.scope(table, table.scan());
        table.constraints()
                .forEach(constraint -> analyzer.inDatabaseOf(table.name()).condition(constraint.condition(), scope));
        Expiry expiry = new Expiry(analyzer, table, table.scan());
        expiry.rowsDue();
        expiry.values();
        expiry.rollups().forEach(rollup -> rollup.folded(table.scan()));
        if (table.elements().stream()
                        .map(each -> List.of(each.getClass(), each.name()))
                        .distinct()
                        .count()
                < table.elements().size()) {
            throw new QueryException(BAD_ARGUMENTS, "Two indexes, projections or constraints have one name");
        }
        if (table.tableEngine().merges()) {
            MergeRules.stored(analyzer, table, table.scan());
        }
        for (ColumnDefinition column : Identifiers.keyColumns(table)) {
            if (column.declaration().ttl() != null || !column.isStored()) {
                throw new QueryException(
                        ILLEGAL_COLUMN,
                        "Column " + Quoting.backQuoted(column.name())
                                + " is in a key, so it can be neither an ALIAS nor have a TTL");
            }
        }
        checkSampling(table, analyzer, scope);
        for (Expr key : table.keys()) {
            Expression value = analyzer.scalar(key, scope);
            if (!Expressions.dependsOnRowAlone(value)) {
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

    private static void checkSampling(TableDefinition table, Analyzer analyzer, Scope scope) {
        Expr key = table.layout().sampleBy();
        if (key == null) {
            return;
        }
        if (table.primaryKey().stream().map(SqlText::of).noneMatch(SqlText.of(key)::equals)) {
            throw new QueryException(BAD_ARGUMENTS, key.position(), "SAMPLE BY must be a part of the primary key");
        }
        Type type = analyzer.scalar(key, scope).type();
        if (!(type instanceof Type.Int integer) || integer.signed() || integer.bits() > Long.SIZE) {
            throw new QueryException(
                    ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER,
                    key.position(),
                    "SAMPLE BY must be an unsigned integer, not " + type);
        }
    }

    /** Makes the statement's user the definer of the table's TTL, if that reads other tables. */
    static void defineTtl(Caller caller, Analyzer analyzer, Write write, TableDefinition table) {
        Expiry expiry = new Expiry(analyzer, table, table.scan());
        expiry.rowsDue();
        expiry.values();
        expiry.rollups();
        TtlDefiners.set(write, table, analyzer.named().isEmpty() ? null : caller.definer(write, SqlSecurity.UNSTATED));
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
        if (Types.holds(column.type(), Types::isDynamic)) {
            throw new QueryException(
                    ILLEGAL_COLUMN,
                    position,
                    "Column %s is a JSON path without a type. Cast it, as in path::String"
                            .formatted(Quoting.backQuoted(column.name())));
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
