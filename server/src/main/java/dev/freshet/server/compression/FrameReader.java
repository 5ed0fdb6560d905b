package dev.freshet.server.compression;

import static dev.freshet.error.ErrorCode.CANNOT_DECOMPRESS;
import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.freshet.error.ErrorCode.CHECKSUM_DOESNT_MATCH;
import static dev.freshet.error.ErrorCode.TOO_LARGE_SIZE_COMPRESSED;
import static dev.freshet.error.ErrorCode.UNKNOWN_COMPRESSION_METHOD;

import com.clickhouse.data.ClickHouseCityHash;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import dev.freshet.error.QueryException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;

/**
 * Reads ClickHouse's compressed frames. A frame is the CityHash128 of the rest, a method byte, the size without the hash,
 * the decompressed size and the payload. Numbers are little-endian.
 */
public final class FrameReader extends InputStream {
    public static final int CHECKSUM_BYTES = 16;
    public static final int HEADER_BYTES = 9;
    public static final byte LZ4 = (byte) 0x82;

    private static final byte STORED = 0x02;
    static final byte ZSTD = (byte) 0x90;

    /** A frame is held in memory. Clients send about a megabyte in each. */
    private static final int MAX_BYTES = 128 << 20;

    private final InputStream in;
    private ByteBuffer block = ByteBuffer.allocate(0);

    public FrameReader(InputStream in) {
        this.in = in;
    }

    @Override
    public int read() throws IOException {
        return fill() ? block.get() & 0xFF : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, block.remaining());
        block.get(bytes, offset, count);
        return count;
    }

    /** What is left of the current frame. */
    @Override
    public int available() {
        return block.remaining();
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    @SuppressWarnings("deprecation")
    public // Its whole library is, yet ClickHouse's newest driver hashes with it.
    static long[] checksum(byte[] bytes, int offset, int length) {
        return ClickHouseCityHash.cityHash128(bytes, offset, length);
    }

    private boolean fill() throws IOException {
        while (!block.hasRemaining()) {
            byte[] start = in.readNBytes(CHECKSUM_BYTES + HEADER_BYTES);
            if (start.length == 0) {
                return false;
            }
            requireWhole(start.length == CHECKSUM_BYTES + HEADER_BYTES);
            block = readFrame(start);
        }
        return true;
    }

    private ByteBuffer readFrame(byte[] start) throws IOException {
        ByteBuffer header = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN);
        long[] checksum = {header.getLong(), header.getLong()};
        byte method = header.get();
        int size = header.getInt();
        int decompressedSize = header.getInt();
        if (method != LZ4 && method != ZSTD && method != STORED) {
            throw new QueryException(
                    UNKNOWN_COMPRESSION_METHOD,
                    "Compressed data must be frames of LZ4, ZSTD or NONE, not of method 0x%02x".formatted(method));
        }
        if (size < HEADER_BYTES || size > MAX_BYTES || decompressedSize < 0 || decompressedSize > MAX_BYTES) {
            throw new QueryException(
                    TOO_LARGE_SIZE_COMPRESSED, "A compressed frame may hold at most " + (MAX_BYTES >> 20) + " MiB");
        }
        byte[] frame = new SequenceInputStream(new ByteArrayInputStream(start, CHECKSUM_BYTES, HEADER_BYTES), in)
                .readNBytes(size);
        requireWhole(frame.length == size);
        if (!Arrays.equals(checksum, checksum(frame, 0, size))) {
            throw new QueryException(CHECKSUM_DOESNT_MATCH, "The checksum of a compressed frame does not match");
        }
        ByteBuffer content = method == STORED
                ? ByteBuffer.wrap(frame).position(HEADER_BYTES)
                : decompress(method, frame, new byte[decompressedSize]);
        if (content.remaining() != decompressedSize) {
            throw new QueryException(CANNOT_DECOMPRESS, "A compressed frame holds another size than its header says");
        }
        return content;
    }

    private static ByteBuffer decompress(byte method, byte[] frame, byte[] target) {
        int payload = frame.length - HEADER_BYTES;
        try {
            long length = method == LZ4
                    ? LZ4Factory.safeInstance().safeDecompressor().decompress(frame, HEADER_BYTES, payload, target, 0)
                    : Zstd.decompressByteArray(target, 0, target.length, frame, HEADER_BYTES, payload);
            return ByteBuffer.wrap(target, 0, (int) length);
        } catch (LZ4Exception | ZstdException | IndexOutOfBoundsException e) {
            throw new QueryException(CANNOT_DECOMPRESS, "A compressed frame is malformed: " + e.getMessage(), e);
        }
    }

    private static void requireWhole(boolean whole) {
        if (!whole) {
            throw new QueryException(CANNOT_READ_ALL_DATA, "The data ends inside a compressed frame");
        }
    }
}
