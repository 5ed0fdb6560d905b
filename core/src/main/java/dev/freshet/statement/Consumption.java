package dev.freshet.statement;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.commit.Write;
import dev.freshet.stream.Streams;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The streams that one writing statement consumes. Each must be locked before the snapshot is taken, or two consumers
 * would get the same rows. Only analysis tells which streams a query reads, so the statement starts again once it knows.
 */
public final class Consumption {
    private static final class NotLocked extends RuntimeException {}

    private final Set<QualifiedName> locked = new HashSet<>();

    private final Execution execution;

    private Consumption(Execution execution) {
        this.execution = execution;
    }

    public static void run(Execution execution, Consumer<Consumption> statement) {
        Consumption consumption = new Consumption(execution);
        execution.reading().consume(name -> true, false);
        while (true) {
            try {
                statement.accept(consumption);
                return;
            } catch (NotLocked expected) {
                // Nothing was committed, and the next round locks more.
            }
        }
    }

    /** What the statement must lock besides the tables that it writes. */
    public List<Definition> locks(Schema schema) {
        return Streams.locks(schema, streams(schema, locked));
    }

    /** To be called before the statement's query is analyzed. */
    public void prepare(Write write) {
        prepare(execution, write, streams(write.schema(), locked));
    }

    public static void prepare(Execution execution, Write write, List<StreamDefinition> streams) {
        streams.forEach(stream -> execution.shield(write.schema(), stream.source()));
        Streams.prepare(write, streams, execution.refresher());
    }

    /** Consumes the streams among the names when the write commits, and returns whether there are any. */
    public boolean consume(Write write, Collection<QualifiedName> names) {
        List<StreamDefinition> streams = streams(write.schema(), names);
        streams.forEach(stream -> execution
                .authority()
                .require(Privilege.ALTER_DELETE, stream.name().place()));
        if (locked.addAll(streams.stream().map(StreamDefinition::name).toList())) {
            throw new NotLocked();
        }
        streams.forEach(stream -> execution.streams(write).advance(stream));
        return !streams.isEmpty();
    }

    /** Those of the names that are streams. */
    public static List<StreamDefinition> streams(Schema schema, Collection<QualifiedName> names) {
        return names.stream()
                .flatMap(name -> schema.find(name).stream())
                .filter(StreamDefinition.class::isInstance)
                .map(StreamDefinition.class::cast)
                .toList();
    }
}
