package dev.freshet.storage.memory;

import com.sun.management.OperatingSystemMXBean;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Settings;
import java.lang.management.ManagementFactory;

/**
 * Divides max_server_memory_usage between Java, whose heap holds the arrangements, and DuckDB.
 *
 * @param given is the setting, which is 0 by default
 * @param machine is the memory of the machine, or of the container if that has less
 * @param heap is the most that Java's heap may grow to
 */
public record MemoryLimit(long given, long machine, long heap) {
    /** What Java needs beside its heap, for code, stacks and buffers. */
    private static final long JAVA_BYTES = 128L << 20;

    /** DuckDB gets all of a given limit up to this size. With less, ordinary queries would fail. */
    private static final long SMALL_LIMIT = 512L << 20;

    public static MemoryLimit of(Settings database) {
        long given = database.get(ObjectSettings.MAX_MEMORY);
        return new MemoryLimit(
                given,
                given > 0
                        ? 0
                        : ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize(),
                Runtime.getRuntime().maxMemory());
    }

    public long total() {
        return given > 0 ? given : machine / 5 * 4;
    }

    /**
     * By default it is what the largest heap leaves, though a program that embeds Freshet may have a heap as large as the machine.
     * A given limit may lie far below the largest heap, so Java's share is then a part of the limit.
     */
    public long forDuckDb() {
        long java = Math.min(heap, total()) + JAVA_BYTES;
        return given > 0
                ? given - Math.min(java, Math.max(0, given - SMALL_LIMIT) / 2)
                : Math.max(total() / 3, total() - java);
    }

    /** Arrangements leave half of the heap to everything else. */
    long forArrangements() {
        return Math.min(heap / 2, total() / 4);
    }
}
