package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.INCORRECT_QUERY;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.ResultLimit;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Consumption;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.Attachments;
import dev.freshet.stream.StreamSource;
import dev.freshet.stream.Streams;
import dev.freshet.system.tables.StreamsTable;
import dev.freshet.view.managed.Refresher;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** CREATE, DROP, SHOW and DESCRIBE of streams, and consuming them by SELECT. */
public final class StreamHandler {
    private StreamHandler() {}

    /** The source is locked, so every writer after the offset knows that it must keep the rows that it removes. */
    public static void create(Execution execution, Statement.CreateStream create) {
        Creation.run(
                execution,
                create.name(),
                create.onExists(),
                schema -> schema.find(execution.qualify(create.source())).stream()
                        .flatMap(source -> (source instanceof ViewDefinition view
                                                && view.kind() == ViewDefinition.Kind.MANAGED
                                        ? Refresher.locks(schema, view)
                                        : schema.under(source))
                                .stream())
                        .toList(),
                write -> {
                    StreamDefinition stream = StreamDefinition.of(
                            write.newId(), create, execution.environment().database());
                    if (write.schema().find(stream.name()).isPresent()) {
                        // OR REPLACE must not take a table's rows with it.
                        stream(execution, write.schema(), create.name());
                    }
                    execution.get(write.schema(), create.source());
                    StreamOffset offset = start(execution, write, stream, create.at());
                    write.change(state -> state.withOffset(stream.id(), offset));
                    return stream;
                },
                write -> {});
    }

    private static StreamOffset start(Execution execution, Write write, StreamDefinition stream, @Nullable Name at) {
        Consumption.prepare(execution, write, List.of(stream));
        State state = write.state();
        StreamSource source = execution.streams(write).source(stream);
        if (at == null) {
            return source.end();
        }
        StreamDefinition model = stream(execution, state.schema(), at);
        if (!model.source().equals(stream.source())) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    at.position(),
                    "Stream %s is on %s, not on %s".formatted(model.name(), model.source(), stream.source()));
        }
        StreamOffset offset = state.offset(model.id());
        write.change(latest -> Attachments.inherit(latest, offset.versions().keySet(), model.id(), stream.id()));
        source.staleness(offset).ifPresent(cause -> {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    at.position(),
                    "A standard stream cannot start at %s: %s".formatted(model.name(), cause));
        });
        return offset;
    }

    public static void drop(Execution execution, Statement.DropStream drop) {
        Function<Schema, Collection<? extends Definition>> named = schema ->
                drop.ifExists() && schema.find(execution.qualify(drop.name())).isEmpty()
                        ? List.of()
                        : List.of(stream(execution, schema, drop.name()));
        try (Write write = execution.write(named)) {
            DropHandler.drop(write, named.apply(write.schema()));
            write.commit();
        }
    }

    public static void show(Execution execution, Statement.ShowStreams show) {
        try (Snapshot snapshot = execution.read()) {
            String database = Objects.requireNonNullElse(
                    show.database(), execution.environment().database());
            snapshot.schema().requireDatabase(database);
            Plan plan = StreamsTable.plan(
                    execution.streams(snapshot),
                    snapshot.schema().streams().stream()
                            .filter(stream ->
                                    stream.name().database().equals(database) && execution.shows(stream.name()))
                            .toList());
            if (show.filter() != null) {
                plan = Plans.filter(
                        plan, execution.analyzer(snapshot).condition(show.filter(), Scope.of(plan.columns())));
            }
            List<Column> shown = plan.columns().stream()
                    .filter(column -> show.full() || StreamsTable.BRIEF.contains(column.name()))
                    .toList();
            execution.emit(snapshot, Plans.sort(Plans.select(plan, shown), shown));
        }
    }

    public static void describe(Execution execution, Statement.DescribeStream describe) {
        try (Snapshot snapshot = execution.read()) {
            execution.emit(
                    snapshot,
                    StreamsTable.plan(
                            execution.streams(snapshot),
                            List.of(stream(execution, snapshot.schema(), describe.name()))));
        }
    }

    public static void consume(Execution execution, Statement.Consume consume) {
        Function<Schema, List<StreamDefinition>> named = schema -> consume.streams().stream()
                .map(name -> stream(execution, schema, name))
                .distinct()
                .toList();
        execution
                .reading()
                .consume(consume.streams().stream().map(execution::qualify).toList()::contains, consume.withReceipt());
        if (consume.withReceipt()) {
            Schema schema = execution.instance().store().state().schema();
            for (StreamDefinition stream : named.apply(schema)) {
                execution.shield(schema, stream.source());
                Streams.followed(schema, stream.source())
                        .ifPresent(view ->
                                execution.refresher().refresh(view.name(), false, false, execution.cancellation()));
            }
            try (Snapshot snapshot = execution.read()) {
                emit(execution, snapshot, consume);
            }
            return;
        }
        try (Write write = execution.write(schema -> Streams.locks(schema, named.apply(schema)))) {
            Consumption.prepare(execution, write, named.apply(write.schema()));
            emit(execution, write, consume);
            // The offsets commit after the last row has gone out, so a failure to deliver consumes nothing.
            execution.deliver().run();
            execution.cancellation().check();
            named.apply(write.schema()).forEach(execution.streams(write)::advance);
            write.commit();
        }
    }

    private static void emit(Execution execution, Snapshot snapshot, Statement.Consume consume) {
        Analyzer analyzer = execution.analyzer(snapshot);
        Query.Select withTotals = consume.query() instanceof Query.Select select && select.totals() ? select : null;
        Plan rows = withTotals == null ? analyzer.query(consume.query()) : analyzer.withTotals(withTotals, false);
        for (Name name : consume.streams()) {
            if (!analyzer.named().contains(execution.qualify(name))) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        name.position(),
                        "The query does not read the stream %s, and so cannot consume it"
                                .formatted(execution.qualify(name)));
            }
        }
        // A result that was cut short would lose the rest, so it fails whatever result_overflow_mode says.
        long most = ResultLimit.of(execution.settings()).mostRows();
        if (most > 0) {
            new ResultLimit(most, true)
                    .check((Long) requireNonNull(snapshot.transaction().aggregate(rows, AggregateCall.countRows())));
        }
        if (withTotals == null) {
            execution.emit(snapshot, rows);
        } else {
            Plan totals = analyzer.withTotals(withTotals, true);
            execution.sink().start(Plans.fields(rows));
            snapshot.transaction().query(rows, execution.sink()::write);
            snapshot.transaction().query(totals, execution.sink()::totals);
            execution.sink().finish();
        }
    }

    public static void acknowledge(Execution execution, Statement.Acknowledge command) {
        try (Write write = execution.write(schema -> List.of(stream(execution, schema, command.stream())))) {
            if (!(execution.analyzer(write).constant(command.receipt()).value() instanceof String receipt)) {
                throw new QueryException(BAD_ARGUMENTS, command.receipt().position(), "A receipt is a string");
            }
            execution.streams(write).acknowledge(stream(execution, write.schema(), command.stream()), receipt);
            write.commit();
        }
    }

    private static StreamDefinition stream(Execution execution, Schema schema, Name name) {
        if (execution.get(schema, name) instanceof StreamDefinition stream) {
            return stream;
        }
        throw new QueryException(INCORRECT_QUERY, name.position(), execution.qualify(name) + " is not a stream");
    }
}
