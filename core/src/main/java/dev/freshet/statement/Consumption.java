package dev.freshet.statement;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.commit.Write;
import dev.freshet.stream.Streams;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The streams that one writing statement consumes. Each must be locked before the snapshot is taken, or two consumers
 * would get the same rows. Only analysis tells which streams a query reads, so the statement starts again once it knows.
 */
public final class Consumption {
    private static final class NotLocked extends RuntimeException {}

    private final Set<QualifiedName> locked = new HashSet<>();

    private final QueryPlanner planner;

    public Consumption(QueryPlanner planner) {
        this.planner = planner;
    }

    public void run(Runnable statement) {
        while (true) {
            try {
                statement.run();
                return;
            } catch (NotLocked expected) {
                // Nothing was committed, and the next round locks more.
            }
        }
    }

    /** What the statement must lock besides the tables that it writes. */
    public List<Definition> locks(Schema schema) {
        return Streams.locks(schema, schema.streamsAmong(locked));
    }

    /** Refreshes the managed views that the locked streams follow. This must come before the statement's query is analyzed. */
    public void prepare(Write write) {
        prepare(planner, write, write.schema().streamsAmong(locked));
    }

    public static void prepare(QueryPlanner planner, Write write, List<StreamDefinition> streams) {
        streams.forEach(stream -> planner.shield(write.schema(), stream.source()));
        Streams.prepare(write, streams, planner.refresher());
    }

    /** Consumes the streams among the names when the write commits, and returns whether there are any. */
    public boolean consume(Write write, Collection<QualifiedName> names) {
        List<StreamDefinition> streams = write.schema().streamsAmong(names);
        streams.forEach(stream -> planner.authority()
                .require(Privilege.ALTER_DELETE, stream.name().place()));
        if (locked.addAll(streams.stream().map(StreamDefinition::name).toList())) {
            throw new NotLocked();
        }
        streams.forEach(stream -> planner.notes().requireUncut(write, stream));
        streams.forEach(planner.streams(write)::advance);
        return !streams.isEmpty();
    }
}
