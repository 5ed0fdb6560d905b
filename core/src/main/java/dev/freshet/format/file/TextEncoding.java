package dev.freshet.format.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;

/** The encoding of text input, as input_format_encoding names it. Nothing guesses one. */
public record TextEncoding(Charset charset, boolean isBinary) {
    public static final String ADVICE =
            "Set input_format_encoding to its encoding, such as 'windows-1252' or 'UTF-16', or to 'binary' to take its bytes as they are";

    public static TextEncoding of(Settings settings) {
        String name = settings.get(QuerySettings.INPUT_ENCODING);
        boolean isBinary = name.equalsIgnoreCase("binary");
        return new TextEncoding(isBinary ? UTF_8 : Charset.forName(name), isBinary);
    }

    /** The stream's text in UTF-8. Bytes that the encoding does not have fail the read. */
    public InputStream decode(InputStream bytes) {
        return charset.equals(UTF_8)
                ? bytes
                : new Utf8Stream(new InputStreamReader(bytes, charset.newDecoder()), charset);
    }

    private static final class Utf8Stream extends InputStream {
        private static final int PIECE = 1 << 13;

        private final Reader reader;
        private final Charset charset;
        private final char[] piece = new char[PIECE + 1];
        private InputStream encoded = InputStream.nullInputStream();

        Utf8Stream(Reader reader, Charset charset) {
            this.reader = reader;
            this.charset = charset;
        }

        @Override
        public int read() throws IOException {
            return fill() ? encoded.read() : -1;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            return fill() ? encoded.read(into, offset, length) : -1;
        }

        private boolean fill() throws IOException {
            if (encoded.available() > 0) {
                return true;
            }
            try {
                int count = reader.read(piece, 0, PIECE);
                if (count > 0 && Character.isHighSurrogate(piece[count - 1])) {
                    count += Math.max(0, reader.read(piece, count, 1));
                }
                encoded = new ByteArrayInputStream(new String(piece, 0, Math.max(0, count)).getBytes(UTF_8));
                return count > 0;
            } catch (CharacterCodingException failure) {
                throw new IOException(
                        "it has bytes that are not " + charset + ", which input_format_encoding names", failure);
            }
        }

        @Override
        public void close() throws IOException {
            reader.close();
        }
    }
}
