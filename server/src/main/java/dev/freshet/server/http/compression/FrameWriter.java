package dev.freshet.server.http.compression;

import static dev.freshet.server.http.compression.FrameReader.CHECKSUM_BYTES;
import static dev.freshet.server.http.compression.FrameReader.HEADER_BYTES;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/** Writes the frames that {@link FrameReader} describes, with LZ4. */
public final class FrameWriter extends OutputStream {
    private static final int BLOCK_BYTES = 256 << 10;
    private static final LZ4Compressor COMPRESSOR = LZ4Factory.safeInstance().fastCompressor();

    private final OutputStream out;
    private final ByteArrayOutputStream block = new ByteArrayOutputStream();

    public FrameWriter(OutputStream out) {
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
        byte[] frame = new byte[start + COMPRESSOR.maxCompressedLength(content.length)];
        int size = HEADER_BYTES + COMPRESSOR.compress(content, 0, content.length, frame, start);
        ByteBuffer header = ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN);
        header.position(CHECKSUM_BYTES).put(FrameReader.LZ4).putInt(size).putInt(content.length);
        long[] checksum = FrameReader.checksum(frame, CHECKSUM_BYTES, size);
        header.position(0).putLong(checksum[0]).putLong(checksum[1]);
        out.write(frame, 0, CHECKSUM_BYTES + size);
    }
}
