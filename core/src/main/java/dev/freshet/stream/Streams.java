package dev.freshet.stream;

import static dev.freshet.error.ErrorCode.INCORRECT_QUERY;

import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.storage.Write;

/** Reads streams and moves their offsets. */
public final class Streams {
    private Streams() {}

    /** The pending rows, in the form that {@link Sources#stream} describes. */
    public static Plan read(StreamDefinition stream, State state) {
        StreamSource source = StreamSource.of(stream, state);
        StreamOffset offset = state.offset(stream.id());
        source.staleness(offset).ifPresent(cause -> {
            throw new QueryException(
                    INCORRECT_QUERY,
                    "Stream %s is stale: %s. Start again with CREATE OR REPLACE STREAM"
                            .formatted(stream.name(), cause));
        });
        return NetChange.of(source.since(offset));
    }

    /** Moves the offset past all that the write sees. To be called before the write changes any rows, which stay pending. */
    public static void advance(Write write, StreamDefinition stream) {
        write.requireLocked(stream);
        StreamOffset start = write.state().offset(stream.id());
        StreamOffset end = StreamSource.of(stream, write.state()).end();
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
