package dev.freshet.stream;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.INCORRECT_QUERY;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.Attachments;
import dev.freshet.type.Types;
import dev.freshet.view.managed.Refresher;
import dev.freshet.view.managed.ViewCompiler;
import dev.freshet.view.managed.ViewReader;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads streams and moves their offsets, in one statement's snapshot. */
public record Streams(Snapshot snapshot, ViewCompiler compiler, ViewReader reader) {
    public StreamSource source(StreamDefinition stream) {
        return source(stream, false);
    }

    private StreamSource source(StreamDefinition stream, boolean storedOnly) {
        State state = snapshot.state();
        Definition source = state.schema()
                .find(stream.source())
                .orElseThrow(() -> new QueryException(
                        UNKNOWN_TABLE,
                        "Table %s, the source of stream %s, does not exist".formatted(stream.source(), stream.name())));
        if (stream.onView() && source instanceof ViewDefinition view) {
            return view instanceof ManagedView managed
                    ? new ManagedViewSource(
                            stream, compiler.compile(managed, snapshot), snapshot.state(), reader, storedOnly)
                    : PlainViewSource.of(stream, view, snapshot, reader.evaluator());
        }
        if (stream.onView() || !(source instanceof TableDefinition table)) {
            String kind = stream.onView() ? "view" : "table";
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "Stream %s is ON %s, but %s is not a %s"
                            .formatted(stream.name(), kind.toUpperCase(Locale.ROOT), stream.source(), kind));
        }
        table.refuseIfQueue("keeps no rows for a stream");
        if (table.tableEngine().family() == TableEngine.Family.NULL) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "Stream %s would always be empty: %s has the engine Null, which stores no rows"
                            .formatted(stream.name(), table.name()));
        }
        table.requireOwnRows();
        return new TableSource(stream, table, snapshot);
    }

    /** Why the stream cannot be read, if so. */
    public Optional<String> fault(StreamDefinition stream) {
        try {
            return source(stream).staleness(snapshot.state().offset(stream.id()));
        } catch (QueryException broken) {
            return Optional.of(broken.reason());
        }
    }

    /** The managed view that a stream with this source follows, and that is refreshed before the offset moves. */
    public static Optional<ManagedView> followed(Schema schema, QualifiedName source) {
        return schema.find(source, ManagedView.class);
    }

    /** What a consumer of the streams must lock. */
    public static List<Definition> locks(Schema schema, List<StreamDefinition> streams) {
        return Lists.concat(
                streams,
                streams.stream()
                        .flatMap(stream -> followed(schema, stream.source()).stream())
                        .flatMap(view -> Refresher.locks(schema, view).stream())
                        .toList());
    }

    /** Refreshes the managed views that the streams follow, since an offset is a version of a view's storage. */
    public static void prepare(Write write, List<StreamDefinition> streams, Refresher refresher) {
        streams.forEach(stream ->
                followed(write.schema(), stream.source()).ifPresent(view -> refresher.refreshWithin(write, view)));
    }

    /** The pending rows, in the form that {@link Sources#stream} describes. */
    public Plan read(StreamDefinition stream, boolean withReceipt) {
        StreamSource source = source(stream, withReceipt);
        Plan rows = NetChange.of(stream, source.since(readableOffset(stream, source)));
        return withReceipt
                ? Plans.extend(
                        rows,
                        Map.of(
                                new Column("change$receipt", Types.STRING),
                                Expressions.literal(Receipt.of(stream, source.end()))))
                : rows;
    }

    /** Whether the plan takes rows from the stream. */
    public static boolean isReadBy(Plan plan, StreamDefinition stream) {
        return NetChange.occursIn(plan, stream);
    }

    private StreamOffset readableOffset(StreamDefinition stream, StreamSource source) {
        StreamOffset offset = snapshot.state().offset(stream.id());
        source.staleness(offset).ifPresent(cause -> {
            throw new QueryException(
                    INCORRECT_QUERY,
                    "Stream %s is stale: %s. Start again with CREATE OR REPLACE STREAM"
                            .formatted(stream.name(), cause));
        });
        return offset;
    }

    /** Moves the offset to the end of the read that gave the receipt, unless it is there or further already. */
    public void acknowledge(StreamDefinition stream, String receipt) {
        StreamSource source = source(stream, true);
        StreamOffset start = readableOffset(stream, source);
        moveTo(stream, Receipt.offset(receipt, stream, start, source.end()));
        Receipt.versions(receipt)
                .forEach((tableId, seen) -> ((Write) snapshot)
                        .change(state -> Attachments.acknowledged(state, tableId, stream.id(), seen.version())));
    }

    /** Moves the offset past all that the write sees. To be called before the write changes any rows, which stay pending. */
    public void advance(StreamDefinition stream) {
        moveTo(stream, source(stream).end());
    }

    private void moveTo(StreamDefinition stream, StreamOffset end) {
        Write write = (Write) snapshot;
        write.requireLocked(stream);
        StreamOffset start = write.state().offset(stream.id());
        if (start.carried() != null && end.carried() == null) {
            // A statement moves the offset before it reads the rows.
            write.beforeCommit(() -> CarriedChanges.drop(write, stream));
        }

        write.change(state -> {
            // The source is not locked, so its history may have been cut since the snapshot.
            String cut = state.offset(stream.id()).cut();
            return state.withOffset(stream.id(), cut == null || cut.equals(start.cut()) ? end : end.cutBy(cut));
        });
    }

    /** Makes the standard streams on a table stale. */
    public static void cut(Write write, TableDefinition table, String cause) {
        write.change(state -> {
            State next = state;
            for (long id : state.streamsAt(table.id())) {
                next = next.withOffset(id, state.offset(id).cutBy(cause));
            }
            return next;
        });
    }
}
