package dev.freshet.analyze.expired;

import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.GroupState;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/** The layout of the table in which a view keeps the rows of all its folds. A row has defaults in the columns of the other folds. */
public record KeptTable(QualifiedName view, List<TableFold> folds) {
    static final String FOLD = "fold";
    static final String PART = "part";

    public List<Field> fields() {
        List<Field> fields = new ArrayList<>(List.of(new Field(FOLD, Types.INT64), new Field(PART, Types.INT64)));
        for (TableFold fold : folds) {
            Set<Column> mayBeAbsent = fold.states().all().values().stream()
                    .filter(state -> state.reduction() != Reduction.COUNT)
                    .map(GroupState::column)
                    .collect(Collectors.toSet());
            fold.names()
                    .forEach((column, name) ->
                            fields.add(new Field(name, column.type().orNullIf(mayBeAbsent.contains(column)))));
        }
        return fields;
    }

    /** An empty table of this layout. The supplier gives the ids of its columns. */
    public TableDefinition definition(long id, QualifiedName name, LongSupplier ids) {
        List<ColumnDefinition> columns = new ArrayList<>();
        for (Field field : fields()) {
            requireStorable(field.type());
            columns.add(new ColumnDefinition(
                    ids.getAsLong(),
                    new ColumnDeclaration(
                            field.name(),
                            field.type(),
                            ColumnDeclaration.Kind.PLAIN,
                            null,
                            null,
                            null,
                            Position.NONE)));
        }
        TableLayout layout = TableLayout.NONE
                .withEngine(new Expr.Call("MergeTree", List.of(), Position.NONE))
                .withKeys(List.of(), null);
        return new TableDefinition(id, name, columns, List.of(), layout, null);
    }

    /** A definition is stored as text, and one that could not be read again would keep the database from opening. */
    private void requireStorable(Type type) {
        try {
            if (Parser.type(type.toString()).equals(type)) {
                return;
            }
        } catch (QueryException unreadable) {
            throw new Refusals(view).ofType(type);
        }
        throw new Refusals(view).ofType(type);
    }

    /** Is equal for layouts in which each column means the same. */
    public List<?> meaning() {
        return List.of(fields(), folds.stream().map(TableFold::meaning).toList());
    }

    /** Tells apart, also after a restart, layouts whose columns mean different things. */
    public String digest() {
        return Integer.toHexString(
                folds.stream().map(TableFold::meaning).toList().hashCode());
    }

    public boolean isThatOf(TableDefinition table) {
        return fields().equals(table.ordinaryFields());
    }

    void require(TableDefinition table) {
        if (!isThatOf(table)) {
            throw new QueryException(
                    CORRUPTED_DATA,
                    "The expired rows of view %s are stored as %s, and its query now needs %s"
                            .formatted(view, table.ordinaryFields(), fields()));
        }
    }

    /** Reads the given columns of the folds. */
    Plan.Scan scan(TableDefinition table, Collection<Column> columns) {
        Map<Column, String> names = new HashMap<>();
        folds.forEach(fold -> names.putAll(fold.allNames()));
        Map<Column, String> stored = new LinkedHashMap<>();
        columns.forEach(column -> stored.put(
                column, table.column(requireNonNull(names.get(column))).storedName()));
        return new Plan.Scan(table.id(), table.storedName(), stored);
    }

    /** The table's whole scan, in which the fold's columns stand for their own. */
    public Plan.Scan scan(TableDefinition table, TableFold fold) {
        require(table);
        Map<String, Column> own = new HashMap<>();
        scan(table, fold.allNames().keySet()).stored().forEach((column, name) -> own.put(name, column));
        Map<Column, String> stored = new LinkedHashMap<>();
        table.scan().stored().forEach((column, name) -> stored.put(own.getOrDefault(name, column), name));
        return new Plan.Scan(table.id(), table.storedName(), stored);
    }

    /** Gives rows with a fold's columns all the stored ones of the scan. */
    public static Plan padded(Plan rows, Plan.Scan scan) {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        scan.columns()
                .subList(0, scan.columns().size() - HiddenColumn.OF_LIVE_ROWS.size())
                .forEach(column -> outputs.put(
                        column, rows.columns().contains(column) ? column : Expressions.defaultOf(column.type())));
        return Plans.project(rows, outputs);
    }
}
