package dev.freshet.query;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.Sources;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.engine.duckdb.block.BlockSpool;
import dev.freshet.external.iceberg.client.IcebergAddress;
import dev.freshet.external.kafka.PendingMessages;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.From;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.tables.SystemTables;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import dev.freshet.view.managed.ViewRead;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives the analyzer views, system tables and files, as one statement's snapshot sees them. */
public record StatementSources(
        Execution execution,
        Snapshot snapshot,
        Function<ViewRead, Optional<Plan>> viewReads,
        boolean onlyDescribes,
        SharedViews shared)
        implements Sources {
    @Override
    public Optional<Plan> managedView(ViewDefinition view, Settings settings) {
        return viewReads.apply(ViewRead.choose(
                execution.instance().views().compile(view, snapshot),
                snapshot.state(),
                settings.get(QuerySettings.VIEW_READ_MODE)));
    }

    @Override
    public Optional<Plan> systemTable(String name, Authority reader) {
        // A plain view over system.columns would otherwise describe itself without end.
        Sources shallow = new Sources() {
            @Override
            public Optional<Plan> managedView(ViewDefinition view, Settings settings) {
                return Optional.empty();
            }

            @Override
            public Optional<Plan> systemTable(String inner, Authority anyone) {
                return tables(view -> List.of()).find(inner, anyone);
            }

            @Override
            public Plan file(List<String> arguments, Settings settings) {
                return StatementSources.this.file(arguments, settings);
            }

            @Override
            public Plan lake(TableEngine engine) {
                return StatementSources.this.lake(engine);
            }

            @Override
            public @Nullable Object evaluate(Expression expression) {
                return StatementSources.this.evaluate(expression);
            }

            @Override
            public void checkCancelled() {
                StatementSources.this.checkCancelled();
            }

            @Override
            public Plan stream(StreamDefinition stream) {
                return StatementSources.this.stream(stream);
            }
        };
        return tables(view -> Plans.fields(new Analyzer(snapshot.schema(), execution.environment(), shallow)
                        .relation(new From.Table(view.name().syntax(), null, false))))
                .find(name, reader);
    }

    private SystemTables tables(Function<Definition, List<Field>> columnsOf) {
        return new SystemTables(
                snapshot,
                execution.instance().views(),
                execution.instance().background(),
                execution.instance().activities(),
                execution.environment().settings(),
                columnsOf);
    }

    @Override
    public Plan file(List<String> arguments, Settings settings) {
        return execution
                .inputs()
                .file(arguments, settings, snapshot.transaction(), execution.analyzer(snapshot, viewReads));
    }

    @Override
    public TableDefinition current(TableDefinition table) {
        return snapshot.lakes().current(table);
    }

    @Override
    public Plan lake(TableEngine engine) {
        return snapshot.lakes().read(new IcebergAddress(engine, Map.of()));
    }

    @Override
    public @Nullable Object evaluate(Expression expression) {
        return snapshot.transaction().evaluate(expression);
    }

    @Override
    public void checkCancelled() {
        execution.cancellation().check();
    }

    @Override
    public Plan texts(List<String> values) {
        try (BlockSpool spool = new BlockSpool(execution.inputs().scratchFile(), List.of(Types.STRING))) {
            for (String value : values) {
                spool.cells().set(0, value);
                spool.endRow();
            }
            return spool.finish();
        }
    }

    @Override
    public Plan stream(StreamDefinition stream) {
        execution.shield(snapshot.schema(), stream.source());
        return execution.streams(snapshot).read(stream, execution.reading().givesReceipt(stream));
    }

    @Override
    public void limited(Plan before, Plan after) {
        if (!onlyDescribes) {
            execution.reading().requireUncut(snapshot, before, after);
        }
    }

    @Override
    public Plan inlined(ViewDefinition view, Settings settings, Supplier<Plan> query) {
        return !execution.fallback().sharesViews()
                ? query.get()
                : shared.read(view, settings, snapshot.state(), query, rows -> {
                    if (onlyDescribes) {
                        return rows;
                    }
                    execution.fallback().noteShared();
                    return SharedViews.evaluate(snapshot.transaction(), rows);
                });
    }

    @Override
    public void shielded(ViewDefinition view) {
        execution.reading().shield(view.name());
    }

    @Override
    public Plan pendingMessages(TableDefinition table, Settings settings) {
        return onlyDescribes
                ? Plans.empty(table.scan().columns())
                : PendingMessages.read(
                        table, snapshot.state(), settings, execution.inputs().scratchFile(), execution.cancellation());
    }
}
