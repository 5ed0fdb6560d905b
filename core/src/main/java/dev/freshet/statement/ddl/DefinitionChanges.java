package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.DUPLICATE_COLUMN;
import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.freshet.error.ErrorCode.NOT_FOUND_COLUMN_IN_BLOCK;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.names.Identifiers;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expressions;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.ColumnStorage;
import dev.freshet.storage.table.Merges;
import dev.freshet.stream.Streams;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The commands of one ALTER TABLE that change the table's columns, keys, TTL or settings. */
final class DefinitionChanges {
    private final Caller caller;
    private final QueryPlanner planner;
    private final Write write;
    private final ViewsAbove above;
    private final boolean inPlace;
    /** Columns whose rows all hold one value so far, so that adding them to the sorting key merges nothing differently. */
    private final Set<String> addedWithoutDefault = new HashSet<>();

    private boolean changed;
    private boolean droppedColumn;

    DefinitionChanges(Caller caller, QueryPlanner planner, Write write, ViewsAbove above, boolean inPlace) {
        this.above = above;
        this.caller = caller;
        this.planner = planner;
        this.write = write;
        this.inPlace = inPlace;
    }

    void apply(TableDefinition table, Alteration command) {
        TableLayout old = table.layout();
        TableDefinition next;
        if (command instanceof Alteration.AddColumn add) {
            next = add(table, add);
        } else if (command instanceof Alteration.DropColumn drop) {
            List<ColumnDefinition> nested = table.columns().stream()
                    .filter(column -> column.name().startsWith(drop.name() + "."))
                    .toList();
            next = table;
            for (ColumnDefinition column : table.find(drop.name()).isEmpty() && !nested.isEmpty()
                    ? nested
                    : find(table, drop.name(), drop.ifExists()).stream().toList()) {
                next = drop(next, column);
            }
        } else if (command instanceof Alteration.ModifyColumn modify) {
            next = find(table, modify.column().name(), modify.ifExists())
                    .map(column -> modify(table, column, modify))
                    .orElse(table);
        } else if (command instanceof Alteration.RenameColumn rename) {
            find(table, rename.name(), rename.ifExists()).ifPresent(column -> {
                Schema before = write.schema();
                publish(rename(table, column, rename.newName()));
                new RenamedQueries(planner, write, before).followColumn(table, column.name(), rename.newName());
                above.arrangeHistory(List.of(table.name()), ALTER_OF_COLUMN_IS_FORBIDDEN);
            });
            return;
        } else if (command instanceof Alteration.ModifyOrderBy order) {
            next = reorder(table, order.key());
        } else if (command instanceof Alteration.ModifyTtl ttl) {
            next = table.withLayout(old.withTtl(ttl.ttl()));
        } else if (command instanceof Alteration.ModifySampleBy sample) {
            next = table.withLayout(old.withSampleBy(sample.key()));
        } else if (command instanceof Alteration.ModifyComment comment) {
            next = table.withComment(comment.comment().isEmpty() ? null : comment.comment());
        } else if (command instanceof Alteration.RemoveProperty remove) {
            next = find(table, remove.column(), remove.ifExists())
                    .map(column -> without(table, column, remove.property()))
                    .orElse(table);
        } else if (command instanceof Alteration.AddElement add) {
            next = ElementChanges.add(table, add);
        } else if (command instanceof Alteration.DropElement drop) {
            next = ElementChanges.drop(table, drop);
            ProjectionViews.remove(write, table, next);
        } else if (command instanceof Alteration.ModifySettings settings) {
            next = table.withLayout(old.withSettings(table.settings()
                    .without(settings.reset())
                    .with(settings.changed())
                    .changed()));
        } else {
            throw new QueryException(NOT_IMPLEMENTED, "MODIFY QUERY must be the only command of its ALTER");
        }
        Analyzer analyzer = planner.analyzer(write);
        ColumnStorage.alter(write, table, next, analyzer, inPlace);
        publish(next);
        above.arrangeHistory(List.of(table.name()), ALTER_OF_COLUMN_IS_FORBIDDEN);
        if (command instanceof Alteration.ModifyTtl && caller.settings().get(QuerySettings.APPLY_NEW_TTL)) {
            new Merges(next, analyzer).expireAll(write, Expressions.TRUE);
        }
    }

    private void publish(TableDefinition next) {
        changed = true;
        write.change(state -> state.with(next));
    }

    /** The checks come last, as a later command may mend what an earlier one broke. */
    void finish(TableDefinition table) {
        if (changed) {
            TableChecks.check(table, planner.describer(write));
            TableChecks.defineTtl(caller, planner.describer(write), write, table);
            ProjectionViews.add(planner, write, table);
            above.requireReadable(List.of(table.name()), ALTER_OF_COLUMN_IS_FORBIDDEN);
            if (droppedColumn) {
                Dependents.requireFirable(planner, write, table);
            }
        }
    }

    private static Optional<ColumnDefinition> find(TableDefinition table, String name, boolean ifExists) {
        if (table.find(name).isEmpty() && !ifExists) {
            throw new QueryException(
                    NOT_FOUND_COLUMN_IN_BLOCK,
                    "There is no column %s in table %s".formatted(Quoting.backQuoted(name), table.name()));
        }
        return table.find(name);
    }

    private static void requireUnfixed(TableDefinition table, ColumnDefinition column, String verb) {
        if (Identifiers.keyColumns(table).contains(column)
                || (table.tableEngine().merges()
                        && table.tableEngine().arguments().contains(column.name()))) {
            throw new QueryException(
                    ALTER_OF_COLUMN_IS_FORBIDDEN,
                    "Cannot %s column %s: a key or the engine uses it"
                            .formatted(verb, Quoting.backQuoted(column.name())));
        }
    }

    private static List<ColumnDefinition> placed(
            TableDefinition table, ColumnDefinition column, boolean first, @Nullable String after) {
        List<ColumnDefinition> columns = new ArrayList<>(table.columns());
        int old = table.find(column.name()).map(columns::indexOf).orElse(-1);
        if (old >= 0) {
            columns.remove(old);
        }
        boolean stays = after == null || after.equals(column.name());
        columns.add(
                first
                        ? 0
                        : stays
                                ? (old >= 0 ? old : columns.size())
                                : columns.indexOf(lastOf(table, requireNonNull(after))) + 1,
                column);
        return columns;
    }

    /** The name may be that of a Nested, which stands for several columns. */
    private static ColumnDefinition lastOf(TableDefinition table, String name) {
        return table.find(name)
                .or(() -> table.columns().stream()
                        .filter(column -> column.name().startsWith(name + "."))
                        .reduce((earlier, later) -> later))
                .orElseGet(() -> table.column(name));
    }

    private TableDefinition add(TableDefinition table, Alteration.AddColumn add) {
        String name = add.column().name();
        if (table.find(name).isPresent()) {
            if (add.ifNotExists()) {
                return table;
            }
            throw new QueryException(
                    DUPLICATE_COLUMN,
                    add.column().position(),
                    "Table %s already has a column %s".formatted(table.name(), Quoting.backQuoted(name)));
        }
        if (add.column().expression() == null) {
            addedWithoutDefault.add(name);
        }
        List<ColumnDeclaration> typed = TableChecks.typed(
                Lists.concat(
                        table.columns().stream()
                                .map(ColumnDefinition::declaration)
                                .toList(),
                        List.of(add.column())),
                planner.describer(write).inDatabaseOf(table.name()));
        return table.withColumns(placed(
                table, new ColumnDefinition(write.newId(), typed.get(typed.size() - 1)), add.first(), add.after()));
    }

    private TableDefinition drop(TableDefinition table, ColumnDefinition column) {
        requireUnfixed(table, column, "drop");
        for (ColumnDefinition other : table.columns()) {
            Expr expression = other.declaration().expression();
            if (expression != null
                    && !other.equals(column)
                    && Identifiers.columns(expression, table).contains(column)) {
                throw new QueryException(
                        ILLEGAL_COLUMN,
                        "Cannot drop column %s: column %s depends on it"
                                .formatted(Quoting.backQuoted(column.name()), Quoting.backQuoted(other.name())));
            }
        }
        droppedColumn = true;
        return ElementChanges.withoutIndexesOn(table, column)
                .withColumns(table.columns().stream()
                        .filter(other -> !other.equals(column))
                        .toList());
    }

    /** What the command leaves out stays. New values need a new id, which tells the views above to rebuild. */
    private TableDefinition modify(TableDefinition table, ColumnDefinition column, Alteration.ModifyColumn modify) {
        ColumnDeclaration old = column.declaration();
        ColumnDeclaration given = modify.column();
        Type type = Objects.requireNonNullElse(given.type(), column.type());
        ColumnDeclaration source = given.kind() == ColumnDeclaration.Kind.PLAIN ? old : given;
        boolean sameValues = type.plain().equals(column.type().plain())
                || (type.base() instanceof Type.Enumeration now
                        && column.type().base() instanceof Type.Enumeration before
                        && type.isNullable() == column.type().isNullable()
                        && now.members().entrySet().containsAll(before.members().entrySet()));
        if (!sameValues) {
            requireUnfixed(table, column, "change the type of");
        }
        ColumnDeclaration declaration = new ColumnDeclaration(
                old.name(),
                type,
                source.kind(),
                source.expression(),
                given.comment() == null ? old.comment() : given.comment(),
                given.ttl() == null ? old.ttl() : given.ttl(),
                given.position());
        if (!sameValues && column.isStored()) {
            Streams.cut(
                    write,
                    table,
                    "the column %s of %s changed its type".formatted(Quoting.backQuoted(old.name()), table.name()));
        }
        boolean keepsId = sameValues && new ColumnDefinition(column.id(), declaration).isStored() == column.isStored();
        return table.withColumns(placed(
                table,
                new ColumnDefinition(keepsId ? column.id() : write.newId(), declaration),
                modify.first(),
                modify.after()));
    }

    private TableDefinition without(TableDefinition table, ColumnDefinition column, String property) {
        ColumnDeclaration old = column.declaration();
        boolean isDefault = property.equals(old.kind().name());
        if (!isDefault && property.matches("DEFAULT|MATERIALIZED|ALIAS")) {
            throw new QueryException(
                    BAD_ARGUMENTS, "Column %s has no %s to remove".formatted(Quoting.backQuoted(old.name()), property));
        }
        ColumnDeclaration declaration = new ColumnDeclaration(
                old.name(),
                old.type(),
                isDefault ? ColumnDeclaration.Kind.PLAIN : old.kind(),
                isDefault ? null : old.expression(),
                property.equals("COMMENT") ? null : old.comment(),
                property.equals("TTL") ? null : old.ttl(),
                old.position());
        long id = isDefault && !column.isStored() ? write.newId() : column.id();
        return table.withColumns(placed(table, new ColumnDefinition(id, declaration), false, null));
    }

    private static TableDefinition rename(TableDefinition table, ColumnDefinition column, String name) {
        requireUnfixed(table, column, "rename");
        UnaryOperator<Expr> renamed = expression -> Identifiers.rename(expression, column.name(), name);
        TableLayout old = table.layout();
        return new TableDefinition(
                table.id(),
                table.name(),
                table.columns().stream()
                        .map(each -> {
                            ColumnDeclaration was = each.declaration();
                            return new ColumnDefinition(
                                    each.id(),
                                    new ColumnDeclaration(
                                            each.equals(column) ? name : was.name(),
                                            was.type(),
                                            was.kind(),
                                            was.expression() == null ? null : renamed.apply(was.expression()),
                                            was.comment(),
                                            was.ttl() == null ? null : renamed.apply(was.ttl()),
                                            was.position()));
                        })
                        .toList(),
                table.elements().stream()
                        .map(each -> ElementChanges.renamed(each, renamed))
                        .toList(),
                old.withTtl(old.ttl().stream()
                        .map(ttl -> new TableLayout.Ttl(
                                renamed.apply(ttl.expiry()),
                                ttl.where() == null ? null : renamed.apply(ttl.where()),
                                ttl.groupBy(),
                                renamedAssignments(ttl, column.name(), name)))
                        .toList()),
                table.comment());
    }

    private static Map<String, Expr> renamedAssignments(TableLayout.Ttl rule, String from, String to) {
        Map<String, Expr> assignments = new LinkedHashMap<>();
        rule.assignments()
                .forEach((column, value) ->
                        assignments.put(column.equals(from) ? to : column, Identifiers.rename(value, from, to)));
        return assignments;
    }

    private TableDefinition reorder(TableDefinition table, List<Expr> key) {
        List<String> before = table.sortingKey().stream().map(SqlText::of).toList();
        for (Expr part : key) {
            if (!before.contains(SqlText.of(part))
                    && !Identifiers.columns(part, table).stream()
                            .map(ColumnDefinition::name)
                            .allMatch(addedWithoutDefault::contains)) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        part.position(),
                        "The sorting key can gain only columns that the same ALTER adds, without a default");
            }
        }
        TableLayout old = table.layout();
        return table.withLayout(old.withKeys(key, Objects.requireNonNullElse(old.primaryKey(), table.sortingKey())));
    }
}
