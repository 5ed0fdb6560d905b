package dev.freshet.format.file;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;

/** How a whole file is compressed. Its names are both extensions and ClickHouse's names of the method. */
public enum Compression {
    NONE("", "none", "identity"),
    GZIP("1f8b", "gz", "gzip"),
    ZSTD("28b52ffd", "zst", "zstd"),
    LZ4("04224d18", "lz4"),
    BZIP2("425a68", "bz2");

    static final int MAGIC_BYTES = 4;
    private static final Set<String> UNSUPPORTED = Set.of("xz", "br", "zip", "7z");

    private final String magic;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<String> names;

    Compression(String magic, String... names) {
        this.magic = magic;
        this.names = Set.of(names);
    }

    private static Optional<Compression> find(String name) {
        return Stream.of(values())
                .filter(each -> each.names.contains(name.toLowerCase(Locale.ROOT)))
                .findFirst();
    }

    public static Compression named(String name) {
        return find(name).orElseThrow(() -> unsupported(Quoting.excerpt(name)));
    }

    /** The method that is named, or for {@code auto} the one that the file's name tells. */
    public static Compression of(String method, String file) {
        return method.equalsIgnoreCase("auto") || method.isEmpty() ? ofFile(file) : named(method);
    }

    /** What the file's name says. */
    public static Compression ofFile(String name) {
        if (UNSUPPORTED.contains(extension(name))) {
            throw unsupported("." + extension(name));
        }
        return find(extension(name)).orElse(NONE);
    }

    private static QueryException unsupported(String name) {
        return new QueryException(
                NOT_IMPLEMENTED, "The compression " + name + " is not supported. Use gzip, zstd, lz4 or bz2");
    }

    /** The extension that tells the format, which stands before that of a compression. */
    public static String formatExtension(String name) {
        return extension(find(extension(name)).isPresent() ? name.substring(0, name.lastIndexOf('.')) : name);
    }

    private static String extension(String name) {
        int dot = name.lastIndexOf('.');
        return dot < 0 ? "" : name.substring(dot + 1).toLowerCase(Locale.ROOT);
    }

    /** Whether data that starts with these bytes may be compressed in this way. */
    boolean fits(byte[] start) {
        return HexFormat.of().formatHex(start).startsWith(magic);
    }

    InputStream decode(InputStream in) throws IOException {
        return this == NONE ? in : Libraries.decode(this, in);
    }

    public OutputStream encode(OutputStream out) throws IOException {
        return this == NONE ? out : Libraries.encode(this, out);
    }

    /** Only data that is compressed loads these. */
    private static final class Libraries {
        private static final int BUFFER_BYTES = 1 << 16;

        static InputStream decode(Compression method, InputStream in) throws IOException {
            return switch (method) {
                case NONE -> in;
                case GZIP -> new GzipReader(in);
                case ZSTD -> new ZstdInputStreamNoFinalizer(in);
                case LZ4 -> new FramedLZ4CompressorInputStream(new BufferedInputStream(in, BUFFER_BYTES), true);
                case BZIP2 -> new BZip2CompressorInputStream(new BufferedInputStream(in, BUFFER_BYTES), true);
            };
        }

        static OutputStream encode(Compression method, OutputStream out) throws IOException {
            return switch (method) {
                case NONE -> out;
                case GZIP -> new GZIPOutputStream(out, BUFFER_BYTES);
                case ZSTD -> new ZstdOutputStreamNoFinalizer(out).setChecksum(true);
                case LZ4 -> new LZ4FrameOutputStream(out, LZ4FrameOutputStream.BLOCKSIZE.SIZE_256KB);
                case BZIP2 -> new BZip2CompressorOutputStream(new BufferedOutputStream(out, BUFFER_BYTES));
            };
        }
    }
}
