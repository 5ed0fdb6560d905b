package dev.freshet.statement;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.sql.Name;
import dev.freshet.sql.Statement;
import dev.freshet.storage.TableWriter;
import dev.freshet.storage.Write;
import dev.freshet.view.Refresher;
import dev.freshet.view.TargetRepair;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** TRUNCATE, REFRESH, and SYSTEM START and STOP. */
final class UpkeepHandler {
    private UpkeepHandler() {}

    static void truncate(Execution execution, Statement.Truncate truncate) {
        Function<Schema, List<TableDefinition>> named = schema -> {
            Optional<Definition> found = schema.find(execution.qualify(truncate.table()));
            // As in ClickHouse, a view does not empty a target that it does not own.
            boolean nothing = found.map(each -> each instanceof ViewDefinition view && view.to() != null)
                    .orElse(truncate.ifExists());
            return nothing ? List.of() : List.of(execution.table(schema, truncate.table()));
        };
        try (Write write = execution.write(named::apply)) {
            named.apply(write.schema())
                    .forEach(table -> new TableWriter(write, table, execution.analyzer(write)).truncate());
            write.commit();
        }
    }

    static void refresh(Execution execution, Statement.Refresh refresh) {
        Instance instance = execution.instance();
        Definition definition = execution.get(instance.store().state().schema(), refresh.view());
        QualifiedName name = definition.name();
        if (definition instanceof ViewDefinition view && view.kind() == ViewDefinition.Kind.TRIGGERED) {
            TargetRepair.refresh(
                    instance.store(),
                    name,
                    refresh.full(),
                    execution::analyzer,
                    execution.settings(),
                    execution.cancellation());
            return;
        }
        execution.refresher().refresh(name, refresh.full(), false, execution.cancellation());
    }

    /** Takes no lock: a background refresh that is under way finds itself stopped when it commits. */
    static void startOrStop(Execution execution, Statement.Switch command) {
        Name name = command.name();
        boolean views = command.work() == Statement.Background.VIEWS;
        Function<Schema, List<? extends Definition>> named = schema -> {
            if (name == null) {
                return views ? schema.views(ViewDefinition.Kind.MANAGED) : schema.tables();
            }
            return List.of(
                    views
                            ? Refresher.managedView(
                                    schema, execution.get(schema, name).name())
                            : execution.table(schema, name));
        };
        try (Write write = execution.write(schema -> List.of())) {
            write.change(state -> {
                State changed = state;
                for (Definition definition : named.apply(state.schema())) {
                    changed = changed.withStopped(definition.id(), !command.start());
                }
                return changed;
            });
            write.commit();
            if (!command.start()) {
                named.apply(write.schema())
                        .forEach(each ->
                                execution.instance().background().refreshes().interrupt(each.id()));
            }
        }
    }
}
