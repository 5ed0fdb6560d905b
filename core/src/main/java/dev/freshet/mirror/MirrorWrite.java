package dev.freshet.mirror;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.catalog.mirror.MirroredTable;
import dev.freshet.connector.source.LogPosition;
import dev.freshet.context.Cancellation;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One commit of a mirror, which holds the locks of all its tables. The place in the source's log commits with the rows. */
final class MirrorWrite implements AutoCloseable {
    private static final String OFFSET = "offset";
    private static final String ORIGIN = "origin";

    private final Write write;
    private final String name;

    MirrorWrite(Store store, String name, Cancellation cancellation) {
        this.name = name;
        write = store.write(schema -> tables(store.state(), name, schema), cancellation);
        write.actForMirror();
    }

    static void commit(Store store, String name, Cancellation cancellation, Consumer<MirrorWrite> work) {
        try (MirrorWrite write = new MirrorWrite(store, name, cancellation)) {
            work.accept(write);
            write.commit();
        }
    }

    private static List<Definition> tables(State state, String name, Schema schema) {
        return state.mirror(name).orElseThrow().tables().values().stream()
                .flatMap(table -> schema.find(table.id()).stream())
                .toList();
    }

    /** The place up to which the mirror has its source's changes. There is none before the first copy, or once the log is lost. */
    static Optional<LogPosition> position(State state, Mirror mirror) {
        Map<String, String> marks = state.marks(mirror.id());
        return Optional.ofNullable(marks.get(OFFSET))
                .map(offset -> new LogPosition(Long.parseLong(offset), marks.getOrDefault(ORIGIN, "")));
    }

    Write write() {
        return write;
    }

    Mirror mirror() {
        return write.state().mirror(name).orElseThrow();
    }

    TableDefinition table(String table) {
        return (TableDefinition) write.schema().get(new QualifiedName(name, table));
    }

    void change(String table, UnaryOperator<MirroredTable> change) {
        Mirror next = mirror().with(table, change.apply(mirror().table(table)));
        write.change(state -> state.withMirror(name, next));
    }

    /** A table whose copy lies before the new place is now of one moment with the others, and so can be read. */
    void moveTo(@Nullable LogPosition position) {
        long id = mirror().id();
        write.change(state -> state.withMarks(
                id,
                position == null ? null : Map.of(OFFSET, Long.toString(position.offset()), ORIGIN, position.origin())));
        mirror().tables().forEach((table, known) -> {
            if (position != null
                    && known.status() == MirroredTable.Status.COPYING
                    && !known.signature().isEmpty()
                    && known.copiedAt() <= position.offset()) {
                change(table, MirroredTable::following);
            }
        });
    }

    void commit() {
        write.commit();
    }

    @Override
    public void close() {
        write.close();
    }
}
