package dev.freshet.format.arrow;

import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static dev.freshet.error.ErrorCode.SUPPORT_IS_DISABLED;

import dev.freshet.error.QueryException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferManager;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/** The memory of one file or result, which Arrow keeps outside Java's heap. */
final class ArrowMemory extends RootAllocator {
    private static final long MAX_BYTES = 2L << 30;
    private static final long BYTES_FOR_ANY_FILE = 128 << 20;
    private static final long MAX_COMPRESSION_RATIO = 1000;

    private final List<ArrowBuf> buffers = new ArrayList<>();
    private int pruneAt = 1024;

    private ArrowMemory(long maxBytes) {
        super(maxBytes);
    }

    /** Once its buffers are freed, it holds nothing that needs closing. */
    static ArrowMemory forResult() {
        return limitedTo(MAX_BYTES);
    }

    /** The library allocates whatever lengths a file declares, so a small file gets little. */
    static ArrowMemory forFile(long size) {
        return limitedTo(Math.min(MAX_BYTES, BYTES_FOR_ANY_FILE + MAX_COMPRESSION_RATIO * Math.min(size, MAX_BYTES)));
    }

    private static ArrowMemory limitedTo(long maxBytes) {
        if (!ByteBuffer.class.getModule().isOpen("java.nio", ArrowMemory.class.getModule())) {
            throw new QueryException(
                    SUPPORT_IS_DISABLED,
                    "The Arrow formats need Java to be started with --add-opens=java.base/java.nio=ALL-UNNAMED");
        }
        return new ArrowMemory(maxBytes);
    }

    @Override
    public ArrowBuf buffer(long size, @Nullable BufferManager manager) {
        if (buffers.size() >= pruneAt) {
            buffers.removeIf(buffer -> buffer.refCnt() == 0);
            pruneAt = Math.max(pruneAt, 2 * buffers.size());
        }
        ArrowBuf buffer = super.buffer(size, manager);
        if (size > 0) {
            buffers.add(buffer);
        }
        return buffer;
    }

    /** Frees what the library leaves allocated when it fails in the middle of a batch. */
    void freeAll() {
        buffers.stream()
                .filter(buffer -> buffer.refCnt() > 0)
                .forEach(buffer -> buffer.getReferenceManager().release(buffer.refCnt()));
        buffers.clear();
    }

    static QueryException exhausted(RuntimeException failure) {
        return new QueryException(
                MEMORY_LIMIT_EXCEEDED,
                "A batch of Arrow may take 2 GiB, and in a file no more than 128 MiB and 1000 times the file's size. Use smaller batches",
                failure);
    }
}
