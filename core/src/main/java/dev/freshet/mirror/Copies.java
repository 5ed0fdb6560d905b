package dev.freshet.mirror;

import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.catalog.mirror.MirroredTable;
import dev.freshet.connector.source.KeyRange;
import dev.freshet.connector.source.SourceSnapshot;
import dev.freshet.connector.source.SourceTable;
import dev.freshet.context.Cancellation;
import dev.freshet.storage.commit.Store;
import dev.freshet.type.Type;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Copies tables of a mirror from one snapshot of its source.
 *
 * @param measure runs now and then during a copy
 */
record Copies(
        Store store,
        String name,
        SourceSnapshot snapshot,
        Progress progress,
        Cancellation cancellation,
        Runnable measure) {
    private static final int ROWS_BETWEEN_LOOKS = 4096;

    /** A table that cannot be read yet commits by itself, so a restart does not copy it again. Those come first, as the others hold the locks. */
    void make(List<SourceTable> tables, Applier applier) {
        List<SourceTable> readable = new ArrayList<>();
        for (SourceTable table : tables) {
            if (known(table).status() == MirroredTable.Status.FOLLOWING) {
                readable.add(table);
            } else {
                firstCopy(table);
            }
        }
        for (SourceTable table : readable) {
            copyWhole(table, applier.writeForCopies(snapshot.position()));
        }
        progress.copying(null);
    }

    private Mirror mirror() {
        return store.state().mirror(name).orElseThrow();
    }

    private MirroredTable known(SourceTable table) {
        return mirror().table(table.name());
    }

    private void firstCopy(SourceTable table) {
        List<MirroredTable.Part> parts = known(table).parts();
        long present = store.state().version(known(table).id()).rows();
        long partRows = MirrorSettings.of(mirror().settings()).get(MirrorSettings.PART_ROWS);
        if (!parts.isEmpty() && parts.get(0).signature().equals(table.signature())) {
            copyInParts(table, parts.get(parts.size() - 1).upTo(), present, partRows);
        } else if (parts.isEmpty()
                && present == 0
                && partRows > 0
                && table.estimatedRows() > partRows
                && table.columns().get(table.key().get(0)).type() instanceof Type.Int) {
            // Only integers are sure to have the same order here as in the source.
            copyInParts(table, null, 0, partRows);
        } else {
            MirrorWrite.commit(store, name, cancellation, write -> copyWhole(table, write));
        }
    }

    private void copyWhole(SourceTable table, MirrorWrite write) {
        copy(table, KeyRange.ALL, started(table, 0), write);
        write.change(
                table.name(),
                known -> known.copied(table.signature(), snapshot.position().offset()));
    }

    private void copyInParts(SourceTable table, @Nullable BigInteger done, long present, long partRows) {
        AtomicLong rows = started(table, present);
        long at = snapshot.position().offset();
        BigInteger after = done;
        do {
            cancellation.check();
            measure.run();
            BigInteger upTo = partRows == 0
                    ? null
                    : snapshot.nthKey(table, new KeyRange(after, null), partRows)
                            .orElse(null);
            KeyRange range = new KeyRange(after, upTo);
            MirrorWrite.commit(store, name, cancellation, write -> {
                copy(table, range, rows, write);
                write.change(
                        table.name(),
                        known -> upTo == null
                                ? known.withLastPart(table.signature(), at)
                                : known.with(new MirroredTable.Part(upTo, table.signature(), at)));
            });
            after = upTo;
        } while (after != null);
    }

    private AtomicLong started(SourceTable table, long present) {
        AtomicLong rows = new AtomicLong(present);
        progress.copying(new Progress.Copy(table.name(), table.estimatedRows(), rows));
        return rows;
    }

    private void copy(SourceTable table, KeyRange range, AtomicLong rows, MirrorWrite write) {
        new TableCopy(write.write(), write.table(table.name()), table, range).from(snapshot, () -> {
            if (rows.incrementAndGet() % ROWS_BETWEEN_LOOKS == 0) {
                cancellation.check();
                measure.run();
            }
        });
    }
}
