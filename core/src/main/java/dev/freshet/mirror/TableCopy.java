package dev.freshet.mirror;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.connector.source.KeyRange;
import dev.freshet.connector.source.SourceSnapshot;
import dev.freshet.connector.source.SourceTable;
import dev.freshet.engine.duckdb.block.BlockSpool;
import dev.freshet.engine.duckdb.block.ValueSpool;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.ColumnStorage;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.stream.Streams;
import dev.freshet.task.DeepThread;
import dev.freshet.task.Futures;
import dev.freshet.view.managed.VersionedSources;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gives one local table the columns and the rows that a snapshot of the source has, as part of a write. */
final class TableCopy {
    /** The rows wait on disk in pieces of this size. One is stored, on another thread, while the next is read. */
    private static final long PIECE_BYTES = 48 << 20;

    private final Write write;
    private final KeyRange range;
    private final TableShape shape;
    private final TableDefinition table;
    private final KeyedWriter writer;

    /** If the table has rows, the new ones are gathered first, so that only the difference is written. */
    private final boolean compares;

    private Plan.@Nullable Scan gathered;
    private Path file;
    private ValueSpool piece;
    private CompletableFuture<Void> storing = CompletableFuture.completedFuture(null);

    /** A range that is not all has no rows here yet. */
    TableCopy(Write write, TableDefinition old, SourceTable source, KeyRange range) {
        this.write = write;
        this.range = range;
        shape = new TableShape(source);
        table = withColumns(old);
        writer = new KeyedWriter(write, table, shape, false);
        compares =
                range.equals(KeyRange.ALL) && write.state().version(table.id()).rows() > 0;
        file = write.transaction().spoolFile();
        piece = new ValueSpool(file, shape.fields());
    }

    /** A column keeps its id while it keeps its type. Its values are put right with the rest. */
    private TableDefinition withColumns(TableDefinition old) {
        boolean keepsRows = shape.conflict(old).isEmpty();
        TableDefinition next = shape.definition(
                old.id(),
                old.name(),
                field -> old.find(field.name())
                        .filter(column -> keepsRows && column.type().equals(field.type()))
                        .map(ColumnDefinition::id)
                        .orElseGet(write::newId));
        if (next.columns().stream()
                .map(ColumnDefinition::id)
                .toList()
                .equals(old.columns().stream().map(ColumnDefinition::id).toList())) {
            return old;
        }
        if (next.columns().stream()
                .anyMatch(column -> old.find(column.name())
                        .filter(was -> was.id() != column.id())
                        .isPresent())) {
            Streams.cut(write, old, "a column of %s changed its type".formatted(old.name()));
        }
        if (keepsRows) {
            ColumnStorage.follow(write, old, next, VersionedSources.analyzer(write));
        } else {
            new TableWriter(write, old, VersionedSources.analyzer(write)).startAnewAs(next);
        }
        write.change(state -> state.with(next));
        return next;
    }

    /** @param onRow runs after each row */
    void from(SourceSnapshot snapshot, Runnable onRow) {
        try {
            snapshot.read(shape.source(), range, row -> {
                piece.add(shape.stored(row));
                if (piece.bytes() >= PIECE_BYTES) {
                    storePiece();
                }
                onRow.run();
            });
            storePiece();
            Futures.join(storing);
            if (gathered != null) {
                writer.replaceAllBy(gathered);
            }
        } finally {
            // After a failure the write is rolled back, and by then no other thread may use it.
            storing.exceptionally(failure -> null).join();
            piece.close();
        }
    }

    private void storePiece() {
        Futures.join(storing);
        Path full = file;
        Plan rows = piece.finish();
        file = write.transaction().spoolFile();
        piece = new ValueSpool(file, shape.fields());
        storing = CompletableFuture.runAsync(
                () -> {
                    write.requireRoom();
                    store(rows);
                    BlockSpool.delete(full);
                },
                task -> new DeepThread("freshet-mirror-copy", task).start());
    }

    private void store(Plan rows) {
        if (!compares) {
            writer.append(rows);
        } else if (gathered == null) {
            gathered = write.transaction().materialize(rows);
        } else {
            write.transaction().insert(gathered, rows);
        }
    }
}
