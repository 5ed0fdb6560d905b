package dev.freshet.system.tables;

import dev.freshet.catalog.StreamDefinition;
import dev.freshet.plan.Plan;
import dev.freshet.stream.Streams;
import dev.freshet.system.Rows;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** system.streams, which SHOW STREAMS and DESCRIBE STREAM print too. */
public final class StreamsTable {
    /** The columns of SHOW STREAMS without FULL. */
    public static final Set<String> BRIEF = Set.of("name", "table_on", "mode");

    private StreamsTable() {}

    public static Plan plan(Streams reader, List<StreamDefinition> streams) {
        return Rows.table(
                "database String, name String, table_on String, mode String, comment String, invalid_reason String",
                streams.stream()
                        .map(stream -> Rows.row(
                                stream.name().database(),
                                stream.name().table(),
                                stream.source().toString(),
                                stream.appendOnly() ? "append_only" : "standard",
                                Objects.requireNonNullElse(stream.comment(), ""),
                                reader.fault(stream).orElse(""))));
    }
}
