package dev.freshet.statement.query;

import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.SystemRights;
import dev.freshet.system.tables.SystemTables;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SHOW, DESCRIBE and EXISTS. */
public final class ShowHandler {
    private ShowHandler() {}

    public static void list(Execution execution, Statement.Show show) {
        try (Snapshot snapshot = execution.read()) {
            Schema schema = snapshot.schema();
            String database = Objects.requireNonNullElse(
                    show.database(), execution.environment().database());
            schema.requireDatabase(database);
            List<Definition> inDatabase = schema.definitions().stream()
                    .filter(each -> each.name().database().equals(database) && execution.shows(each.name()))
                    .toList();
            Stream<List<@Nullable Object>> tables = database.equals(Schema.SYSTEM)
                    ? SystemTables.NAMES.stream().map(name -> SystemTables.row(name, "System"))
                    : inDatabase.stream()
                            .map(each -> SystemTables.row(each.name().table(), each.engine()));
            Plan plan = switch (show.listing()) {
                case DATABASES ->
                    names(Stream.concat(schema.databases().stream(), Stream.of(Schema.SYSTEM))
                            .filter(name -> SystemRights.showsDatabase(execution.authority(), name)));
                case TABLES -> SystemTables.table("name String", tables.map(row -> row.subList(0, 1)));
                case FULL_TABLES -> SystemTables.table("name String, engine String", tables);
                case MATERIALIZED_VIEWS ->
                    names(inDatabase.stream()
                            .filter(each ->
                                    each instanceof ViewDefinition view && view.kind() != ViewDefinition.Kind.PLAIN)
                            .map(each -> each.name().table()));
            };
            if (show.filter() != null) {
                plan = Plans.filter(
                        plan, execution.analyzer(snapshot).condition(show.filter(), Scope.of(plan.columns())));
            }
            execution.emit(snapshot, Plans.sort(plan, plan.columns()));
        }
    }

    private static Plan names(Stream<String> names) {
        return SystemTables.table("name String", names.map(name -> SystemTables.row(name)));
    }

    public static void create(Execution execution, Statement.ShowCreate show) {
        single(
                execution,
                "statement String",
                schema -> SqlText.of(execution.get(schema, show.name()).syntax()));
    }

    public static void createDatabase(Execution execution, Statement.ShowCreateDatabase show) {
        single(execution, "statement String", schema -> {
            schema.requireDatabase(show.name());
            return SqlText.of(new Statement.CreateDatabase(show.name(), false));
        });
    }

    public static void exists(Execution execution, Statement.Exists exists) {
        QualifiedName name = execution.qualify(exists.name());
        boolean system = name.database().equals(Schema.SYSTEM) && SystemTables.NAMES.contains(name.table());
        single(
                execution,
                "result UInt8",
                schema -> SystemTables.flag(system || schema.find(name).isPresent()));
    }

    public static void existsDatabase(Execution execution, Statement.ExistsDatabase exists) {
        single(execution, "result UInt8", schema -> SystemTables.flag(schema.hasDatabase(exists.name())));
    }

    private static void single(Execution execution, String structure, Function<Schema, Object> value) {
        try (Snapshot snapshot = execution.read()) {
            execution.emit(
                    snapshot,
                    SystemTables.table(structure, Stream.of(SystemTables.row(value.apply(snapshot.schema())))));
        }
    }

    public static void describe(Execution execution, Statement.Describe describe) {
        try (Snapshot snapshot = execution.read()) {
            Optional<Definition> named = describe.subject() instanceof From.Table table
                    ? snapshot.schema().find(execution.qualify(table.name()))
                    : Optional.empty();
            Stream<List<String>> rows = named.orElse(null) instanceof TableDefinition table
                    ? snapshot.lakes().current(table).columns().stream().map(SystemTables::describe)
                    : Plans.fields((named.isPresent()
                                            ? execution.describer(snapshot).unchecked()
                                            : execution.describer(snapshot))
                                    .relation(describe.subject()))
                            .stream()
                            .map(SystemTables::describe);
            execution.emit(
                    snapshot,
                    SystemTables.table(
                            "name String, type String, default_type String, default_expression String, comment String, codec_expression String, ttl_expression String",
                            rows.map(row -> SystemTables.row(row.toArray()))));
        }
    }
}
