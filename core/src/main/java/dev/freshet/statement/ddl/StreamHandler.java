package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.INCORRECT_QUERY;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.error.QueryException;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.QueryPlanner;
import dev.freshet.query.ResultLimit;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Consumption;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.Attachments;
import dev.freshet.stream.CarriedChanges;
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
public record StreamHandler(Caller caller, QueryPlanner planner, Reply reply, Creation creation) {

    /** The source is locked, so every writer after the offset knows that it must keep the rows that it removes. */
    public void create(Statement.CreateStream create) {
        creation.run(
                create.name(),
                create.onExists(),
                schema -> schema.find(caller.qualify(create.source())).stream()
                        .flatMap(source -> (source instanceof ManagedView view
                                        ? Refresher.locks(schema, view)
                                        : schema.under(source))
                                .stream())
                        .toList(),
                write -> {
                    StreamDefinition stream = StreamDefinition.of(write.newId(), create, caller.database());
                    if (write.schema().find(stream.name()).isPresent()) {
                        // OR REPLACE must not take a table's rows with it.
                        stream(write.schema(), create.name());
                    }
                    caller.get(write.schema(), create.source());
                    StreamOffset offset = start(write, stream, create.at());
                    write.change(state -> state.withOffset(stream.id(), offset));
                    return stream;
                },
                (write, created) -> {});
    }

    private StreamOffset start(Write write, StreamDefinition stream, @Nullable Name at) {
        Consumption.prepare(planner, write, List.of(stream));
        State state = write.state();
        StreamSource source = planner.streams(write).source(stream);
        if (at == null) {
            return source.end();
        }
        StreamDefinition model = stream(state.schema(), at);
        if (!model.source().equals(stream.source())) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    at.position(),
                    "Stream %s is on %s, not on %s".formatted(model.name(), model.source(), stream.source()));
        }
        StreamOffset offset = state.offset(model.id());
        CarriedChanges.copy(write, model, stream);
        write.change(latest -> Attachments.inherit(latest, offset.versions().keySet(), model.id(), stream.id()));
        source.staleness(offset).ifPresent(cause -> {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    at.position(),
                    "A standard stream cannot start at %s: %s".formatted(model.name(), cause));
        });
        return offset;
    }

    public void drop(Statement.DropStream drop) {
        Function<Schema, Collection<? extends Definition>> named = schema ->
                drop.ifExists() && schema.find(caller.qualify(drop.name())).isEmpty()
                        ? List.of()
                        : List.of(stream(schema, drop.name()));
        try (Write write = caller.write(named)) {
            DropHandler.drop(write, named.apply(write.schema()));
            write.commit();
        }
    }

    public void show(Statement.ShowStreams show) {
        try (Snapshot snapshot = caller.read()) {
            String database = Objects.requireNonNullElse(show.database(), caller.database());
            snapshot.schema().requireDatabase(database);
            Plan plan = StreamsTable.plan(
                    planner.streams(snapshot),
                    snapshot.schema().streams().stream()
                            .filter(stream -> stream.name().database().equals(database) && caller.shows(stream.name()))
                            .toList());
            if (show.filter() != null) {
                plan = Plans.filter(
                        plan, planner.analyzer(snapshot).condition(show.filter(), Scope.of(plan.columns())));
            }
            List<Column> shown = plan.columns().stream()
                    .filter(column -> show.full() || StreamsTable.BRIEF.contains(column.name()))
                    .toList();
            reply.emit(snapshot, Plans.sort(Plans.select(plan, shown), shown));
        }
    }

    public void describe(Statement.DescribeStream describe) {
        try (Snapshot snapshot = caller.read()) {
            reply.emit(
                    snapshot,
                    StreamsTable.plan(planner.streams(snapshot), List.of(stream(snapshot.schema(), describe.name()))));
        }
    }

    public void consume(Statement.Consume consume) {
        Function<Schema, List<StreamDefinition>> named = schema -> consume.streams().stream()
                .map(name -> stream(schema, name))
                .distinct()
                .toList();
        if (consume.withReceipt()) {
            planner.notes()
                    .giveReceipts(
                            consume.streams().stream().map(caller::qualify).toList());
            Schema schema = caller.schema();
            for (StreamDefinition stream : named.apply(schema)) {
                planner.shield(schema, stream.source());
                Streams.followed(schema, stream.source())
                        .ifPresent(
                                view -> planner.refresher().refresh(view.name(), false, false, caller.cancellation()));
            }
            try (Snapshot snapshot = caller.read()) {
                emit(snapshot, consume);
            }
            return;
        }
        try (Write write = caller.write(schema -> Streams.locks(schema, named.apply(schema)))) {
            Consumption.prepare(planner, write, named.apply(write.schema()));
            emit(write, consume);
            // The offsets commit after the last row has gone out, so a failure to deliver consumes nothing.
            reply.deliver().run();
            caller.cancellation().check();
            named.apply(write.schema()).forEach(planner.streams(write)::advance);
            write.commit();
        }
    }

    private void emit(Snapshot snapshot, Statement.Consume consume) {
        Analyzer analyzer = planner.analyzer(snapshot);
        Analyzer.Result result = consume.query() instanceof Query.Select select && select.totals()
                ? analyzer.result(select)
                : new Analyzer.Result(analyzer.query(consume.query()), null);
        for (Name name : consume.streams()) {
            if (!analyzer.named().contains(caller.qualify(name))) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        name.position(),
                        "The query does not read the stream %s, and so cannot consume it"
                                .formatted(caller.qualify(name)));
            }
            planner.notes().requireUncut(snapshot, stream(snapshot.schema(), name));
        }
        // A result that was cut short would lose the rest, so it fails whatever result_overflow_mode says.
        long most = ResultLimit.of(caller.settings()).mostRows();
        if (most > 0) {
            new ResultLimit(most, 0, true).check((Long)
                    requireNonNull(snapshot.transaction().aggregate(result.rows(), AggregateCall.countRows())));
        }
        ResultLimit bytes = new ResultLimit(0, ResultLimit.of(caller.settings()).mostBytes(), true);
        reply.emit(snapshot, new Analyzer.Result(bytes.on(result.rows()), result.totals()), rows -> {}, () -> {});
    }

    public void acknowledge(Statement.Acknowledge command) {
        try (Write write = caller.write(schema -> List.of(stream(schema, command.stream())))) {
            if (!(planner.analyzer(write).constant(command.receipt()).value() instanceof String receipt)) {
                throw new QueryException(BAD_ARGUMENTS, command.receipt().position(), "A receipt is a string");
            }
            planner.streams(write).acknowledge(stream(write.schema(), command.stream()), receipt);
            write.commit();
        }
    }

    private StreamDefinition stream(Schema schema, Name name) {
        if (caller.get(schema, name) instanceof StreamDefinition stream) {
            return stream;
        }
        throw new QueryException(INCORRECT_QUERY, name.position(), caller.qualify(name) + " is not a stream");
    }
}
