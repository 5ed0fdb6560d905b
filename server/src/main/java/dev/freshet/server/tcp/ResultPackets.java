package dev.freshet.server.tcp;

import dev.freshet.block.Block;
import dev.freshet.context.ResultSink;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.write.NativeWriter;
import dev.freshet.server.compression.FrameWriter;
import dev.freshet.type.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends a result as Data packets. The first has no rows, and gives the columns. */
final class ResultPackets implements ResultSink {
    private final PacketWriter out;
    private final FrameWriter.@Nullable Method compression;
    private final NativeWriter writer;
    private int kind = PacketWriter.DATA;
    private boolean hasRows;
    private long rows;
    private long blocks;
    private long bytes;

    ResultPackets(PacketWriter out, long revision, FrameWriter.@Nullable Method compression) {
        this.out = out;
        this.compression = compression;
        this.writer = new NativeWriter(revision, this::send);
    }

    private void send(BinaryOutput block) {
        if (hasRows && kind == PacketWriter.DATA) {
            blocks++;
            bytes += block.size();
        }
        // What a small result leaves in the buffer goes out in one piece with the end of the stream.
        out.block(kind, block, compression, false);
    }

    @Override
    public void start(List<Field> columns) {
        writer.start(columns);
        writer.header();
    }

    @Override
    public void write(Block block) {
        hasRows = true;
        rows += block.size();
        writer.write(block);
    }

    @Override
    public void totals(Block row) {
        writer.finish();
        kind = PacketWriter.TOTALS;
        writer.write(row);
    }

    @Override
    public void flush() {
        writer.flush();
        out.flush();
    }

    @Override
    public void finish() {
        writer.finish();
        out.profile(rows, blocks, bytes);
    }
}
