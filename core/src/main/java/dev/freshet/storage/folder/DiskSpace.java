package dev.freshet.storage.folder;

import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;

import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.Engine;
import dev.freshet.error.QueryException;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** Keeps a reserve on the database's disk, for the log, for checkpoints and for the statements that make room. */
public final class DiskSpace {
    private static final System.Logger LOG = System.getLogger(DiskSpace.class.getName());
    private static final long MAX_RESERVED_BYTES = 128L << 20;

    private static final String FULL = "The disk is full, but for a reserve that takes no new rows";

    private final Map<Cancellation, Long> writers = new ConcurrentHashMap<>();
    private final File folder;
    private final long reserve;

    /** Whether a write may have freed blocks since they were last counted. */
    private final AtomicBoolean outdated = new AtomicBoolean(true);

    private final AtomicBoolean roomWasMade = new AtomicBoolean();

    /** Free blocks before the data file's last used one never return to the disk, but they take new rows. */
    private volatile long freeInFile;

    public DiskSpace(Path folder) {
        this.folder = folder.toFile();
        reserve = Math.min(MAX_RESERVED_BYTES, this.folder.getTotalSpace() / 10);
    }

    public File folder() {
        return folder;
    }

    public long reserve() {
        return reserve;
    }

    /** The size of the data file and of its log. */
    public long usedBytes() {
        Path data = Folder.dataFile(folder.toPath());
        return data.toFile().length() + new File(data + ".wal").length();
    }

    public boolean isShort() {
        return folder.getUsableSpace() + freeInFile < reserve;
    }

    /** What the disk has beyond the reserve, which may be negative. */
    public long spareBytes() {
        return folder.getUsableSpace() - reserve;
    }

    public void requireRoom() {
        if (isShort()) {
            throw new QueryException(NOT_ENOUGH_SPACE, FULL);
        }
    }

    /** Watches a write of new rows until {@link #leave}. */
    public void admit(Cancellation writer) {
        requireRoom();
        writers.putIfAbsent(writer, folder.getUsableSpace());
    }

    public void leave(Cancellation writer) {
        if (writers.remove(writer) != null) {
            noteWriting();
        }
    }

    /** Stops writers that are eating into the reserve. One that only fills free blocks of the data file goes on. */
    public void watch() {
        writers.forEach((writer, usableAtStart) -> {
            if (folder.getUsableSpace() < Math.min(reserve, usableAtStart - reserve / 4)) {
                writer.fail(NOT_ENOUGH_SPACE, FULL);
            }
        });
    }

    public void noteWriting() {
        outdated.set(true);
    }

    /** Has the next write reclaim blocks even if the disk is no longer short, or it would grow the file into the same shortage. */
    public void noteRoomMade() {
        roomWasMade.set(true);
        noteWriting();
    }

    /** The blocks of dropped rows, and of an INSERT that ran out of room, stay in the data file until a checkpoint. */
    public void reclaimIfShort(Engine engine, Runnable endIdleTransactions) {
        if (!roomWasMade.getAndSet(false) && folder.getUsableSpace() >= reserve) {
            freeInFile = 0;
        } else if (outdated.getAndSet(false)) {
            try {
                endIdleTransactions.run();
                if (!engine.tryCheckpoint()) {
                    noteWriting();
                }
                freeInFile = engine.freeBytes();
            } catch (QueryException failure) {
                LOG.log(System.Logger.Level.WARNING, "No room could be made on the disk: " + failure.getMessage());
            }
        }
    }
}
