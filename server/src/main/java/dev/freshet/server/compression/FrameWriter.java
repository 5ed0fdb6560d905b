package dev.freshet.server.compression;

import static dev.freshet.server.compression.FrameReader.CHECKSUM_BYTES;
import static dev.freshet.server.compression.FrameReader.HEADER_BYTES;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/** Writes the frames that {@link FrameReader} describes. */
public final class FrameWriter extends OutputStream {
    public enum Method {
        LZ4,
        ZSTD
    }

    private static final int BLOCK_BYTES = 256 << 10;
    private static final LZ4Compressor COMPRESSOR = LZ4Factory.safeInstance().fastCompressor();

    private final OutputStream out;
    private final Method method;
    private final ByteArrayOutputStream block = new ByteArrayOutputStream();

    public FrameWriter(OutputStream out) {
        this(out, Method.LZ4);
    }

    public FrameWriter(OutputStream out, Method method) {
        this.method = method;
        this.out = out;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            int count = Math.min(length - done, BLOCK_BYTES - block.size());
            block.write(bytes, offset + done, count);
            done += count;
            if (block.size() == BLOCK_BYTES) {
                flush();
            }
        }
    }

    @Override
    public void flush() throws IOException {
        if (block.size() == 0) {
            return;
        }
        byte[] content = block.toByteArray();
        block.reset();
        int start = CHECKSUM_BYTES + HEADER_BYTES;
        byte[] payload = method == Method.LZ4 ? COMPRESSOR.compress(content) : Zstd.compress(content, 1);
        byte[] frame = new byte[start + payload.length];
        System.arraycopy(payload, 0, frame, start, payload.length);
        int size = HEADER_BYTES + payload.length;
        ByteBuffer header = ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN);
        header.position(CHECKSUM_BYTES)
                .put(method == Method.LZ4 ? FrameReader.LZ4 : FrameReader.ZSTD)
                .putInt(size)
                .putInt(content.length);
        long[] checksum = FrameReader.checksum(frame, CHECKSUM_BYTES, size);
        header.position(0).putLong(checksum[0]).putLong(checksum[1]);
        out.write(frame, 0, CHECKSUM_BYTES + size);
    }
}
