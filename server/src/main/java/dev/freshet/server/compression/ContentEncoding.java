package dev.freshet.server.compression;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.freshet.error.QueryException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.InflaterInputStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.xxhash.XXHashFactory;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.jspecify.annotations.Nullable;

/** HTTP's compressions of a whole body, the preferred one first. */
public enum ContentEncoding {
    ZSTD,
    LZ4,
    GZIP,
    DEFLATE;

    private static final int BUFFER_BYTES = 64 << 10;
    private static final int ZSTD_LEVEL = 1;
    private static final Pattern REFUSAL = Pattern.compile("(?i)\\s*q\\s*=\\s*0(\\.0*)?\\s*");

    /** What a Content-Encoding header names. */
    public static @Nullable ContentEncoding named(@Nullable String header) {
        if (header == null || header.equalsIgnoreCase("identity")) {
            return null;
        }
        return Stream.of(values())
                .filter(each -> each.token().equalsIgnoreCase(header))
                .findFirst()
                .orElseThrow(() -> new QueryException(
                        NOT_IMPLEMENTED,
                        "Content-Encoding " + header + " is not supported. Use zstd, lz4, gzip or deflate"));
    }

    /** The best of those that an Accept-Encoding header allows. */
    public static @Nullable ContentEncoding accepted(@Nullable String header) {
        if (header == null) {
            return null;
        }
        List<String> allowed = Stream.of(header.split(",", -1))
                .map(item -> item.split(";", 2))
                .filter(parts -> parts.length == 1 || !REFUSAL.matcher(parts[1]).matches())
                .map(parts -> parts[0].strip().toLowerCase(Locale.ROOT))
                .toList();
        return Stream.of(values())
                .filter(each -> allowed.contains(each.token()))
                .findFirst()
                .orElse(null);
    }

    public String token() {
        return name().toLowerCase(Locale.ROOT);
    }

    public InputStream decode(InputStream in) throws IOException {
        return switch (this) {
            case ZSTD -> new ZstdInputStreamNoFinalizer(in);
            // lz4-java refuses linked blocks, which are Python's default.
            case LZ4 -> new FramedLZ4CompressorInputStream(in, true);
            // The JDK's reader takes a pause or an error between two members for the end.
            case GZIP ->
                GzipCompressorInputStream.builder()
                        .setInputStream(in)
                        .setDecompressConcatenated(true)
                        .get();
            case DEFLATE ->
                new InflaterInputStream(in) {
                    @Override
                    public int read(byte[] bytes, int offset, int length) throws IOException {
                        int read = super.read(bytes, offset, length);
                        if (read < 0 && (!inf.finished() || inf.getRemaining() > 0)) {
                            throw new IOException("it is not one whole deflate stream");
                        }
                        return read;
                    }
                };
        };
    }

    /** A flush sends all that was written, and only closing writes the end. */
    public OutputStream encode(OutputStream out) throws IOException {
        return switch (this) {
            case ZSTD -> new ZstdOutputStreamNoFinalizer(out, ZSTD_LEVEL);
            case LZ4 ->
                new LZ4FrameOutputStream(
                        out,
                        LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB,
                        -1,
                        LZ4Factory.safeInstance().fastCompressor(),
                        XXHashFactory.safeInstance().hash32(),
                        LZ4FrameOutputStream.FLG.Bits.BLOCK_INDEPENDENCE);
            case GZIP ->
                new GZIPOutputStream(out, BUFFER_BYTES, true) {
                    {
                        def.setLevel(Deflater.BEST_SPEED);
                    }
                };
            case DEFLATE ->
                new DeflaterOutputStream(out, true) {
                    {
                        def.setLevel(Deflater.BEST_SPEED);
                    }
                };
        };
    }
}
