package dev.freshet.statement.dml;

import static dev.freshet.error.ErrorCode.CANNOT_UPDATE_COLUMN;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.ColumnDefaults;
import dev.freshet.analyze.names.Identifiers;
import dev.freshet.analyze.names.Literals;
import dev.freshet.analyze.names.Scope;
import dev.freshet.analyze.table.Partitions;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.error.QueryException;
import dev.freshet.function.Stability;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.Merges;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.view.triggered.DesignChecks;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Plans UPDATE and DELETE on one table. */
public final class Mutations {
    private final Reply reply;
    private final Write write;
    private final TableDefinition table;
    private final Analyzer analyzer;
    private final TableWriter writer;
    private final Plan.Scan scan;
    private final Scope scope;

    public Mutations(Analyzer analyzer, Reply reply, Write write, TableDefinition table) {
        this.reply = reply;
        this.write = write;
        this.table = table;
        this.analyzer = analyzer;
        this.writer = new TableWriter(write, table, analyzer).locating();
        this.scan = table.scan();
        this.scope = analyzer.grantedScope(table, scan);
    }

    public void delete(Expr where) {
        warnIfChanged("DELETE", () -> writer.delete(scan, analyzer.statedCondition(where, scope)));
    }

    /** The later rows of a Join table's key are stored but never read. They must not come to light when the first one goes. */
    private void removeShadowedRows() {
        if (table.tableEngine().keepsFirstOfKey()) {
            Merges merges = new Merges(table, analyzer);
            Scope columns = analyzer.scope(table, merges.scan());
            merges.deduplicate(
                    write,
                    Expressions.TRUE,
                    table.tableEngine().joinKeys().stream()
                            .map(key -> columns.find(key).orElseThrow().value())
                            .toList());
        }
    }

    private void warnIfChanged(String statement, Runnable change) {
        removeShadowedRows();
        TableVersion before = write.state().version(table.id());
        change.run();
        reply.activity().wrote(write.state().version(table.id()).removed() - before.removed());
        if (write.state().version(table.id()).changesSince(before) > 0) {
            write.schema()
                    .triggeredBy(table.name())
                    .forEach(view -> reply.warn(write, view, DesignChecks.missesChange(view, table.name(), statement)));
        }
    }

    /** Every new value is computed from the old row. MATERIALIZED columns follow those that they depend on. */
    public void update(Alteration.Update update) {
        Map<String, Expression> values = new HashMap<>();
        Set<ColumnDefinition> changed = new HashSet<>();
        Map<Column, Expression> drawn = new LinkedHashMap<>();
        update.assignments().forEach((name, value) -> {
            try {
                ColumnDefinition column = table.column(name);
                if (!column.isOrdinary()) {
                    throw new QueryException(
                            CANNOT_UPDATE_COLUMN,
                            "Cannot update the %s column %s".formatted(column.kind(), Quoting.backQuoted(name)));
                }
                changed.add(column);
                Type type = Types.inZone(column.type(), analyzer.environment().zone());
                Expression given = Literals.exactly(value, type)
                        .map(Expression.class::cast)
                        .orElseGet(() -> converted(analyzer.stated(value, scope), type));
                values.put(name, Expressions.cast(given, column.type()));
            } catch (QueryException failure) {
                throw failure.at(value.position());
            }
        });
        // A MATERIALIZED column must see the random value that is stored, and not draw its own.
        values.replaceAll(
                (name, value) -> Expressions.has(value, Stability.VOLATILE) ? Plans.name(value, drawn) : value);
        assign(changed, values, drawn, () -> analyzer.statedCondition(update.where(), scope));
    }

    /** CLEAR COLUMN and MATERIALIZE COLUMN. Any column that is not MATERIALIZED has had its values since it was added. */
    public void reset(Alteration.ResetColumn reset) {
        if (reset.ifExists() && table.find(reset.column()).isEmpty()) {
            return;
        }
        ColumnDefinition column = table.column(reset.column());
        if (column.isStored() && (reset.clears() || !column.isOrdinary())) {
            assign(
                    new HashSet<>(Set.of(column)),
                    new HashMap<>(),
                    new LinkedHashMap<>(),
                    () -> new Partitions(analyzer, table, scan).matches(reset.partition()));
        }
    }

    /** A changed column that has no value gets its default. */
    private void assign(
            Set<ColumnDefinition> changed,
            Map<String, Expression> values,
            Map<Column, Expression> drawn,
            Supplier<Expression> condition) {
        for (boolean grew = true; grew; ) {
            grew = changed.addAll(table.columns().stream()
                    .filter(column -> !column.isInsertable()
                            && !Collections.disjoint(
                                    Identifiers.columns(
                                            requireNonNull(column.declaration().expression()), table),
                                    changed))
                    .toList());
        }
        Set<ColumnDefinition> inKeys = Identifiers.keyColumns(table);
        for (ColumnDefinition column : table.columns()) {
            if (changed.contains(column)
                    && (inKeys.contains(column)
                            || table.tableEngine().fixedColumns().contains(column.name()))) {
                throw new QueryException(
                        CANNOT_UPDATE_COLUMN,
                        "Cannot update the key column %s. Delete the rows and insert them again"
                                .formatted(Quoting.backQuoted(column.name())));
            }
            if (changed.contains(column)
                    && !values.containsKey(column.name())
                    && Identifiers.usesEphemeral(column, table)) {
                throw new QueryException(
                        CANNOT_UPDATE_COLUMN,
                        "Cannot compute %s again, as it needs an EPHEMERAL column"
                                .formatted(Quoting.backQuoted(column.name())));
            }
        }
        List<ColumnDefinition> stored = table.storedColumns();
        for (int i = 0; i < stored.size(); i++) {
            if (!changed.contains(stored.get(i))) {
                values.put(stored.get(i).name(), scan.columns().get(i));
            }
        }
        ColumnDefaults.complete(analyzer, table, values, Map.of(), value -> Plans.name(value, drawn));
        Map<Column, Expression> assignments = new LinkedHashMap<>();
        for (int i = 0; i < stored.size(); i++) {
            if (changed.contains(stored.get(i))) {
                assignments.put(
                        scan.columns().get(i),
                        requireNonNull(values.get(stored.get(i).name())));
            }
        }
        warnIfChanged("UPDATE", () -> writer.update(scan, condition.get(), drawn, assignments));
    }

    /** NULL is an error for a column that cannot hold it, and text that does not parse is an error for one that can. */
    private static Expression converted(Expression value, Type type) {
        return type.isNullable() ? ColumnDefaults.forStorage(value, type) : Expressions.cast(value, type);
    }
}
