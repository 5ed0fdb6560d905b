package dev.freshet.mirrors.mysql;

import static java.util.stream.Collectors.joining;

import dev.freshet.mirrors.Cell;
import dev.freshet.type.Types;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Reads text in the character set of its column, which is how the log has it. */
final class Charsets {
    private static final Map<String, String> JAVA_NAMES = Map.ofEntries(
            Map.entry("ucs2", "UTF-16BE"),
            Map.entry("utf16", "UTF-16BE"),
            Map.entry("utf16le", "UTF-16LE"),
            Map.entry("utf32", "UTF-32BE"),
            Map.entry("latin2", "ISO-8859-2"),
            Map.entry("latin5", "ISO-8859-9"),
            Map.entry("cp1250", "windows-1250"),
            Map.entry("cp1251", "windows-1251"),
            Map.entry("cp1256", "windows-1256"),
            Map.entry("cp1257", "windows-1257"),
            Map.entry("koi8r", "KOI8-R"),
            Map.entry("gbk", "GBK"),
            Map.entry("gb18030", "GB18030"));

    /** The server's latin1 is windows-1252, in which the five bytes without a character stand for themselves. */
    private static final String LATIN1 = IntStream.range(0, 256)
            .mapToObj(each -> new String(new byte[] {(byte) each}, Charset.forName("windows-1252"))
                    .replace('\uFFFD', (char) each))
            .collect(joining());

    private Charsets() {}

    static Optional<Cell> cell(String name) {
        if (name.startsWith("utf8") || name.equals("ascii")) {
            return Optional.of(Cell.of(Types.STRING));
        } else if (name.equals("latin1")) {
            return Optional.of((text, start, end) -> {
                char[] characters = new char[end - start];
                for (int at = start; at < end; at++) {
                    characters[at - start] = LATIN1.charAt(text[at] & 0xFF);
                }
                return new String(characters);
            });
        }
        return Optional.ofNullable(JAVA_NAMES.get(name)).map(Charset::forName).map(charset -> (text, start, end) -> {
            try {
                return charset.newDecoder()
                        .decode(ByteBuffer.wrap(text, start, end - start))
                        .toString();
            } catch (CharacterCodingException malformed) {
                throw new IllegalArgumentException(malformed);
            }
        });
    }
}
