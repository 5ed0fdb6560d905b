package dev.freshet.format.file;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/** Reads all the members of gzipped data. As for gzip itself, zeros may pad the last member. */
final class GzipReader extends InputStream {
    private final InputStream zipped;

    private @Nullable InputStream member;

    GzipReader(InputStream source) throws IOException {
        this.zipped = new BufferedInputStream(source, 1 << 16);

        member = nextMember();
    }

    /** The library leaves the stream just after a member's end. The JDK's reader would take any damage there for the end. */
    private @Nullable InputStream nextMember() throws IOException {
        zipped.mark(2);
        byte[] start = zipped.readNBytes(2);
        zipped.reset();
        if (GzipCompressorInputStream.matches(start, start.length)) {
            return new GzipCompressorInputStream(CloseShieldInputStream.wrap(zipped));
        }
        for (int padding = zipped.read(); padding >= 0; padding = zipped.read()) {
            if (padding != 0) {
                throw new IOException("what follows a gzip member is not another whole member");
            }
        }
        return null;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        for (; member != null; member = nextMember()) {
            int read = member.read(bytes, offset, length);
            if (read >= 0) {
                return read;
            }
            member.close();
        }
        return -1;
    }

    @Override
    public void close() throws IOException {
        try (zipped) {
            if (member != null) {
                member.close();
            }
        }
    }
}
