package dev.freshet.format.read.text;

import dev.freshet.error.QueryException;
import dev.freshet.format.read.OrderedTasks;
import dev.freshet.format.read.TextInput;
import dev.freshet.type.ByteScans;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the middle of a large text on several threads. The text is cut at line ends, on the guess that each also ends a row, and a
 * chunk counts only if it and all before it were read without an error. A cut inside a row leaves a quote or a bracket open, which
 * is one. After any error the bytes go back to the input, so one thread reads on from there, and every error is worded by that thread.
 */
final class ParallelLines {
    private static final int CHUNK_BYTES = 1 << 20;

    /** After a wrong guess so many bytes are left to one thread, and twice as many after each further one. */
    private static final long FIRST_PAUSE_BYTES = 2L * CHUNK_BYTES;

    interface ChunkReader {
        /** Prepares, on the calling thread, what reads a chunk on another. That gives what keeps its rows, which the caller runs. */
        Supplier<Runnable> prepare(TextInput chunk);
    }

    /** Whole lines, up to the length. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Chunk(byte[] bytes, int length, long firstLine) {}

    private final TextInput input;
    private final Deque<Chunk> started = new ArrayDeque<>();
    private final Queue<byte[]> spare = new ArrayDeque<>();
    private long pause = FIRST_PAUSE_BYTES;
    private long dueAt;

    ParallelLines(TextInput input) {
        this.input = input;
    }

    boolean isDue() {
        return input.bytesRead() >= dueAt;
    }

    /** Reads on from the start of a row until a guess fails, the rows suffice or the text is nearly over. */
    void read(ChunkReader reader, BooleanSupplier suffices) {
        long line = input.line();
        boolean hasMore = true;
        try (OrderedTasks<Optional<Runnable>> tasks = new OrderedTasks<>()) {
            while (!suffices.getAsBoolean()) {
                while (hasMore && !tasks.isFull()) {
                    Chunk chunk = cut(line);
                    hasMore = chunk != null;
                    if (chunk != null) {
                        line += ByteScans.count(chunk.bytes, 0, chunk.length, '\n');
                        start(chunk, line, reader, tasks);
                    }
                }
                Optional<Runnable> keep = tasks.isEmpty() ? Optional.empty() : tasks.take();
                if (keep.isEmpty()) {
                    break;
                }
                keep.get().run();
                spare.add(started.remove().bytes);
                pause = Math.max(FIRST_PAUSE_BYTES, pause - CHUNK_BYTES);
            }
        }
        input.setLine(started.isEmpty() ? line : started.element().firstLine);
        dueAt = input.bytesRead() + pause;
        pause *= 2;
        started.descendingIterator().forEachRemaining(chunk -> input.putBack(chunk.bytes, 0, chunk.length));
        started.clear();
        spare.clear();
    }

    private void start(Chunk chunk, long nextLine, ChunkReader reader, OrderedTasks<Optional<Runnable>> tasks) {
        TextInput text = input.part(chunk.bytes, chunk.length, chunk.firstLine);
        Supplier<Runnable> reading = reader.prepare(text);
        started.add(chunk);
        tasks.add(() -> {
            try {
                // A CR by itself also ends a line, and then the later chunks were given wrong numbers.
                return Optional.of(reading.get()).filter(keep -> text.line() == nextLine);
            } catch (QueryException foundAgainInOrder) {
                return Optional.empty();
            }
        });
    }

    /** Takes the next lines, if there is a line end among the next bytes. */
    private @Nullable Chunk cut(long line) {
        byte[] bytes = spare.isEmpty() ? new byte[CHUNK_BYTES] : spare.remove();
        int length = input.take(bytes);
        int end = length;
        // In TSV a backslash makes a line end part of a field.
        while (end > 0 && (bytes[end - 1] != '\n' || isBackslash(bytes, end - 2) || isBackslash(bytes, end - 3))) {
            end--;
        }
        input.putBack(bytes, end, length);
        return end == 0 ? null : new Chunk(bytes, end, line);
    }

    private static boolean isBackslash(byte[] bytes, int at) {
        return at >= 0 && bytes[at] == '\\' && (bytes[at + 1] == '\n' || bytes[at + 1] == '\r');
    }
}
