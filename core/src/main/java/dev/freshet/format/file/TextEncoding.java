package dev.freshet.format.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.ReaderInputStream;

/** The encoding of text input, as input_format_encoding names it. Nothing guesses one. */
public record TextEncoding(Charset charset, boolean isBinary) {
    public static final String ADVICE =
            "Set input_format_encoding to its encoding, such as 'windows-1252' or 'UTF-16', or to 'binary' to take its bytes as they are";

    public static TextEncoding of(Settings settings) {
        String name = settings.get(FormatSettings.INPUT_ENCODING);
        boolean isBinary = name.equalsIgnoreCase("binary");
        return new TextEncoding(isBinary ? UTF_8 : Charset.forName(name), isBinary);
    }

    /** The stream's text in UTF-8. Bytes that the encoding does not have fail the read. */
    public InputStream decode(InputStream bytes) {
        return charset.equals(UTF_8) ? bytes : recode(bytes);
    }

    private InputStream recode(InputStream bytes) {
        Reader text = new FilterReader(new InputStreamReader(bytes, charset.newDecoder())) {
            @Override
            public int read(char[] into, int offset, int length) throws IOException {
                try {
                    return super.read(into, offset, length);
                } catch (CharacterCodingException failure) {
                    throw new IOException(
                            "it has bytes that are not " + charset + ", which input_format_encoding names", failure);
                }
            }
        };
        return Uncheck.get(() ->
                ReaderInputStream.builder().setReader(text).setCharset(UTF_8).get());
    }
}
