package dev.freshet.catalog;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.NO_SUCH_COLUMN_IN_TABLE;
import static java.util.Objects.requireNonNull;

import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableElement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A versioned table. Its layout always names an engine. */
public record TableDefinition(
        long id,
        QualifiedName name,
        List<ColumnDefinition> columns,
        List<TableElement> elements,
        TableLayout layout,
        @Nullable String comment)
        implements Definition {
    public TableDefinition {
        columns = List.copyOf(columns);
        elements = List.copyOf(elements);
    }

    /** The DuckDB table of the live rows. */
    public String storedName() {
        return storedName(id);
    }

    public static String storedName(long id) {
        return "t" + id;
    }

    /** The DuckDB table of the removed rows that a consumer has yet to see. */
    public static String removedName(long id) {
        return removedName(storedName(id));
    }

    /** Names the side table of a table or of a view's stage, given the name of the DuckDB table of its live rows. */
    public static String removedName(String table) {
        return table + "_removed";
    }

    /** The DuckDB table of the rows that DETACH PARTITION put aside. It exists only once that has happened. */
    public static String detachedName(long id) {
        return storedName(id) + "_detached";
    }

    /** The DuckDB table of the rows that merges took before a stream had them, by that of the live rows. It need not exist. */
    public static String mergedName(String table) {
        return table + "_merged";
    }

    public TableEngine tableEngine() {
        return TableEngine.of(requireNonNull(layout.engine()));
    }

    public TableKind kind() {
        return TableKinds.ofEngine(engine());
    }

    /** Whether another system stores the rows. */
    public boolean isRemote() {
        return kind().rows() == TableKind.Rows.REMOTE;
    }

    /** Whether rows only pass through, from another system to the table's triggered views. */
    public boolean isQueue() {
        return kind().rows() == TableKind.Rows.QUEUE;
    }

    /** Whether DuckDB has no table for the rows. */
    public boolean isExternal() {
        return kind().rows() != TableKind.Rows.LOCAL;
    }

    /** Fails if the table is a queue, with a message that goes on with the given words. */
    public void refuseIfQueue(String why) {
        if (isQueue()) {
            throw new QueryException(NOT_IMPLEMENTED, "The %s table %s %s".formatted(kind().name(), name, why));
        }
    }

    /** Fails if the table is remote, for a triggered view that would follow it or write to it. */
    public void refuseTriggersIfRemote() {
        if (isRemote()) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "A triggered view can neither follow nor write to the %s table %s, as no transaction spans two systems. Use a managed view, or REFRESH .. APPEND INCREMENTAL"
                            .formatted(kind().name(), name));
        }
    }

    /** Fails unless DuckDB has the rows, as it must for a statement that changes or reorders them. */
    public void requireOwnRows() {
        if (isExternal() || TableEngine.namesTables(engine())) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "The engine %s of %s does not support this statement".formatted(engine(), name));
        }
    }

    public TableDefinition withColumns(List<ColumnDefinition> others) {
        return new TableDefinition(id, name, others, elements, layout, comment);
    }

    /** The local table that has the rows, if this one is Distributed or a Buffer. */
    public Optional<QualifiedName> forwardsTo() {
        if (!TableEngine.namesTables(engine()) || engine().equals(TableEngine.MERGE)) {
            return Optional.empty();
        }
        List<String> arguments = tableEngine().arguments();
        return Optional.of(new QualifiedName(arguments.get(arguments.size() - 2), arguments.get(arguments.size() - 1)));
    }

    public <E extends TableElement> List<E> elements(Class<E> kind) {
        return elements.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    public List<TableElement.Constraint> constraints() {
        return elements(TableElement.Constraint.class);
    }

    public TableDefinition withElements(List<TableElement> others) {
        return new TableDefinition(id, name, columns, others, layout, comment);
    }

    public TableDefinition withComment(@Nullable String other) {
        return new TableDefinition(id, name, columns, elements, layout, other);
    }

    public TableDefinition withLayout(TableLayout other) {
        return new TableDefinition(id, name, columns, elements, other, comment);
    }

    public List<ColumnDefinition> storedColumns() {
        return columns.stream().filter(ColumnDefinition::isStored).toList();
    }

    /** The columns that an INSERT fills if it names none. */
    public List<Field> ordinaryFields() {
        return columns.stream()
                .filter(ColumnDefinition::isOrdinary)
                .map(ColumnDefinition::field)
                .toList();
    }

    public Optional<ColumnDefinition> find(String column) {
        return columns.stream().filter(each -> each.name().equals(column)).findFirst();
    }

    public ColumnDefinition column(String column) {
        return find(column)
                .orElseThrow(() -> new QueryException(
                        NO_SUCH_COLUMN_IN_TABLE,
                        "There is no column %s in table %s".formatted(Quoting.backQuoted(column), name)));
    }

    public List<Expr> sortingKey() {
        return Objects.requireNonNullElse(layout.orderBy(), Objects.requireNonNullElse(layout.primaryKey(), List.of()));
    }

    public List<Expr> primaryKey() {
        return Objects.requireNonNullElse(layout.primaryKey(), sortingKey());
    }

    /** The expressions of the sorting, primary and partition keys. */
    public List<Expr> keys() {
        return Stream.of(
                        sortingKey().stream(),
                        Stream.ofNullable(layout.primaryKey()).flatMap(List::stream),
                        Stream.ofNullable(layout.partitionBy()))
                .flatMap(keys -> keys)
                .toList();
    }

    /** Whether a TTL deletes rows. */
    public boolean expiresRows() {
        return layout.ttl().stream().anyMatch(ttl -> ttl.groupBy().isEmpty());
    }

    public Settings settings() {
        return kind().settings().of(layout.settings());
    }

    /** Reads the stored columns, then the hidden ones in their order, or for a queue the virtual ones. */
    public Plan.Scan scan() {
        Map<Column, String> stored = new LinkedHashMap<>();
        storedColumns().forEach(column -> stored.put(new Column(column.name(), column.type()), column.storedName()));
        if (isQueue()) {
            kind().virtualColumns(this)
                    .forEach(field -> stored.put(new Column(field.name(), field.type()), field.name()));
        } else {
            HiddenColumn.OF_LIVE_ROWS.forEach(hidden -> stored.put(hidden.column(), hidden.storedName()));
        }
        return new Plan.Scan(id, storedName(), stored);
    }

    @Override
    public String engine() {
        return requireNonNull(layout.engine()).name();
    }

    @Override
    public Statement syntax() {
        return new Statement.CreateTable(
                name.syntax(),
                Statement.OnExists.FAIL,
                columns.stream().map(ColumnDefinition::declaration).toList(),
                TableElement.byKind(elements),
                layout,
                null,
                null,
                Statement.Contents.USUAL,
                comment);
    }

    @Override
    public TableDefinition renamed(QualifiedName other) {
        return new TableDefinition(id, other, columns, elements, layout, comment);
    }
}
