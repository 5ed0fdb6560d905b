package dev.freshet.stream;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.error.QueryException;
import java.util.Optional;

/** What a stream is on, as of one state. */
public interface StreamSource {
    static StreamSource of(StreamDefinition stream, State state) {
        if (stream.onView()) {
            throw new QueryException(NOT_IMPLEMENTED, "A stream ON VIEW is not supported");
        }
        Definition source = state.schema()
                .find(stream.source())
                .orElseThrow(() -> new QueryException(
                        UNKNOWN_TABLE,
                        "Table %s, the source of stream %s, does not exist".formatted(stream.source(), stream.name())));
        if (!(source instanceof TableDefinition table)) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "Stream %s is ON TABLE, but %s is not a table".formatted(stream.name(), stream.source()));
        }
        if (table.tableEngine().kind() == TableEngine.Kind.NULL) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "Stream %s would always be empty: %s has the engine Null, which stores no rows"
                            .formatted(stream.name(), table.name()));
        }
        return new TableSource(table, state.version(table.id()), stream.appendOnly());
    }

    /** The offset of a stream that has consumed everything. */
    StreamOffset end();

    /** Why the changes since the offset are no longer known, if so. */
    Optional<String> staleness(StreamOffset offset);

    /** For an offset that is not stale. */
    ChangedRows since(StreamOffset offset);
}
