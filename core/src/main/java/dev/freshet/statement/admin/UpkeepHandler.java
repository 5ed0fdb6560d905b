package dev.freshet.statement.admin;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.session.Instance;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.view.triggered.TargetRepair;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** TRUNCATE and REFRESH. */
public final class UpkeepHandler {
    private UpkeepHandler() {}

    public static void truncate(Execution execution, Statement.Truncate truncate) {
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

    public static void refresh(Execution execution, Statement.Refresh refresh) {
        Instance instance = execution.instance();
        Definition definition = execution.get(instance.store().state().schema(), refresh.view());
        QualifiedName name = definition.name();
        execution.shield(instance.store().state().schema(), name);
        if (definition instanceof ViewDefinition view && view.kind() == ViewDefinition.Kind.TRIGGERED) {
            TargetRepair.refresh(
                    instance.store(),
                    name,
                    refresh.extent(),
                    execution::analyzer,
                    execution.settings(),
                    execution.cancellation());
            return;
        }
        if (definition instanceof ViewDefinition view && view.kind() == ViewDefinition.Kind.REFRESHABLE) {
            instance.background()
                    .schedules()
                    .runNow(name, execution.settings(), refresh.extent(), execution.cancellation());
            return;
        }
        execution
                .refresher()
                .refresh(name, refresh.extent() != Statement.Extent.USUAL, false, execution.cancellation());
    }
}
