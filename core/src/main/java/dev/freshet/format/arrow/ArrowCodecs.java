package dev.freshet.format.arrow;

import dev.freshet.format.file.Compression;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.compression.Lz4CompressionCodec;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil;
import org.apache.arrow.vector.compression.NoCompressionCodec;

/** The codecs. The library's own for LZ4 is hundreds of times slower than these. */
final class ArrowCodecs implements CompressionCodec.Factory {
    private static final class FastLz4 extends Lz4CompressionCodec {
        @Override
        protected ArrowBuf doDecompress(BufferAllocator allocator, ArrowBuf compressed) {
            long start = CompressionUtil.SIZE_OF_UNCOMPRESSED_LENGTH;
            // The allocator refuses a length that the file's size does not justify.
            long length = readUncompressedLength(compressed);
            ArrowBuf plain = allocator.buffer(length);
            byte[] frame = new byte[Math.toIntExact(compressed.writerIndex() - start)];
            byte[] bytes = new byte[Math.toIntExact(length)];
            compressed.getBytes(start, frame);
            if (!Lz4Frames.decode(frame, bytes)) {
                plain.close();
                return super.doDecompress(allocator, compressed);
            }
            plain.setBytes(0, bytes);
            return plain.writerIndex(length);
        }

        @Override
        protected ArrowBuf doCompress(BufferAllocator allocator, ArrowBuf plain) {
            ByteArrayOutputStream frame = new ByteArrayOutputStream();
            try (OutputStream out = Compression.LZ4.encode(frame)) {
                plain.getBytes(0, out, Math.toIntExact(plain.writerIndex()));
            } catch (IOException impossible) {
                throw new UncheckedIOException(impossible);
            }
            ArrowBuf compressed = allocator.buffer(CompressionUtil.SIZE_OF_UNCOMPRESSED_LENGTH + frame.size());
            compressed.setBytes(CompressionUtil.SIZE_OF_UNCOMPRESSED_LENGTH, frame.toByteArray());
            return compressed.writerIndex(CompressionUtil.SIZE_OF_UNCOMPRESSED_LENGTH + frame.size());
        }
    }

    @Override
    public CompressionCodec createCodec(CompressionUtil.CodecType type) {
        return switch (type) {
            case NO_COMPRESSION -> NoCompressionCodec.INSTANCE;
            case LZ4_FRAME -> new FastLz4();
            case ZSTD -> CommonsCompressionFactory.INSTANCE.createCodec(type);
        };
    }

    @Override
    public CompressionCodec createCodec(CompressionUtil.CodecType type, int level) {
        return createCodec(type);
    }
}
