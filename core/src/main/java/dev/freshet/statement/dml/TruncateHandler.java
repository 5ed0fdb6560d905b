package dev.freshet.statement.dml;

import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.TableWriter;
import java.util.List;
import java.util.function.Function;

/** TRUNCATE. */
public record TruncateHandler(Caller caller, QueryPlanner planner) {
    public void run(Statement.Truncate truncate) {
        Function<Schema, List<TableDefinition>> named = schema -> {
            // As in ClickHouse, a view does not empty a target that it does not own.
            boolean nothing = schema.find(caller.qualify(truncate.table()))
                    .map(each -> each instanceof ViewDefinition view && view.to() != null)
                    .orElse(truncate.ifExists());
            return nothing ? List.of() : List.of(caller.table(schema, truncate.table()));
        };
        try (Write write = caller.write(named::apply)) {
            named.apply(write.schema())
                    .forEach(table -> new TableWriter(write, table, planner.analyzer(write)).truncate());
            write.commit();
        }
    }
}
