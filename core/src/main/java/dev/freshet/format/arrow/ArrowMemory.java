package dev.freshet.format.arrow;

import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static dev.freshet.error.ErrorCode.SUPPORT_IS_DISABLED;

import dev.freshet.error.QueryException;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Arrow keeps its batches outside Java's heap. */
final class ArrowMemory {
    static final long MAX_BYTES = 2L << 30;

    private ArrowMemory() {}

    /** An allocator for one file or result. Once its buffers are freed, it holds nothing that needs closing. */
    static BufferAllocator allocator() {
        if (!ByteBuffer.class.getModule().isOpen("java.nio", ArrowMemory.class.getModule())) {
            throw new QueryException(
                    SUPPORT_IS_DISABLED,
                    "The Arrow formats need Java to be started with --add-opens=java.base/java.nio=ALL-UNNAMED");
        }
        return new RootAllocator(MAX_BYTES);
    }

    static QueryException exhausted(RuntimeException failure) {
        return new QueryException(
                MEMORY_LIMIT_EXCEEDED, "A batch of Arrow may take at most 2 GiB. Use smaller batches", failure);
    }
}
