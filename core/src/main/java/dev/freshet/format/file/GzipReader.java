package dev.freshet.format.file;

import static dev.freshet.error.ErrorCode.LIMIT_EXCEEDED;

import dev.freshet.error.QueryException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;

/** Reads all the members of gzipped data. The JDK's reader alone takes whatever is not a whole header for the end. */
final class GzipReader extends GZIPInputStream {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int TRAILER_BYTES = 8;

    private final Counted source;
    private final long mostBytes;
    private long filledTo;
    private long count;

    /** The limit is on the unzipped bytes, and 0 is none. */
    GzipReader(InputStream zipped, long mostBytes) throws IOException {
        super(new Counted(zipped), BUFFER_BYTES);
        this.source = (Counted) in;
        this.mostBytes = mostBytes;
    }

    @Override
    protected void fill() throws IOException {
        super.fill();
        filledTo = source.position;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        int read = super.read(bytes, offset, length);
        if (read < 0) {
            requireEnd(filledTo - inf.getRemaining() + TRAILER_BYTES);
            return read;
        }
        count += read;
        if (mostBytes > 0 && count > mostBytes) {
            throw new QueryException(
                    LIMIT_EXCEEDED, "The data is larger than max_decompressed_body_size, " + mostBytes + " bytes");
        }
        return read;
    }

    /** As for gzip itself, zeros may pad the last member. */
    private void requireEnd(long end) throws IOException {
        byte[] rest = new byte[BUFFER_BYTES];
        do {
            if (source.contentEnd > end) {
                throw new IOException("what follows a gzip member is not another whole member");
            }
        } while (source.read(rest) >= 0);
    }

    private static final class Counted extends InputStream {
        private final InputStream stream;
        private long position;

        /** The position after the last byte other than zero. */
        private long contentEnd;

        Counted(InputStream stream) {
            this.stream = stream;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int read = stream.read(bytes, offset, length);
            for (int end = read; end > 0; end--) {
                if (bytes[offset + end - 1] != 0) {
                    contentEnd = position + end;
                    break;
                }
            }
            position += Math.max(read, 0);
            return read;
        }

        /** Never 0, or the JDK's reader would stop between two members while a slow client catches up. */
        @Override
        public int available() {
            return 1;
        }

        @Override
        public void close() throws IOException {
            stream.close();
        }
    }
}
