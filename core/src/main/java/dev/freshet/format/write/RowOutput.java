package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.task.OrderedWork;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;

/** Sends a result's bytes in large pieces. The blocks of a long result are encoded on several threads, a few at a time, and go out in order. */
final class RowOutput {
    private static final int PIECE = 1 << 15;

    /** A shorter result is not worth waking another thread. */
    private static final int MIN_PARALLEL_ROWS = 2048;

    private static final int MAX_PENDING_BLOCKS =
            2 * Math.min(8, Runtime.getRuntime().availableProcessors());

    interface Encoder {
        /** Appends a row, whose number in the result counts from 1. Several threads may call this at once. */
        void write(Block block, int row, long number, BinaryOutput out);
    }

    private final OutputStream stream;
    private final BinaryOutput buffer = new BinaryOutput();
    private final Deque<BinaryOutput> spareBuffers = new ArrayDeque<>();
    private final OrderedWork<BinaryOutput> pieces = new OrderedWork<>(MAX_PENDING_BLOCKS, this::send);
    private long rows;

    RowOutput(OutputStream stream) {
        this.stream = stream;
    }

    long rows() {
        return rows;
    }

    /** Takes bytes that follow all the rows so far. */
    BinaryOutput buffer() {
        pieces.drain();
        return buffer;
    }

    void write(Block block, Encoder encoder) {
        long first = rows + 1;
        rows += block.size();
        if (first <= MIN_PARALLEL_ROWS) {
            for (int row = 0; row < block.size(); row++) {
                encoder.write(block, row, first + row, buffer);
                sendIfFull();
            }
            return;
        }
        BinaryOutput piece = Objects.requireNonNullElseGet(spareBuffers.poll(), BinaryOutput::new);
        pieces.add(() -> {
            for (int row = 0; row < block.size(); row++) {
                encoder.write(block, row, first + row, piece);
            }
            return piece;
        });
    }

    private void send(BinaryOutput piece) {
        if (piece.size() < PIECE) {
            piece.moveTo(buffer);
            sendIfFull();
        } else {
            buffer.send(stream, false);
            piece.send(stream, false);
        }
        spareBuffers.push(piece);
    }

    void sendIfFull() {
        if (buffer.size() >= PIECE) {
            buffer.send(stream, false);
        }
    }

    void flush() {
        buffer().send(stream, true);
    }
}
