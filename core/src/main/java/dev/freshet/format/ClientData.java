package dev.freshet.format;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a client sends with a statement, besides the stream that follows its text.
 *
 * @param maxUnzippedBytes is the most to which compressed data may grow, and 0 is no limit
 * @param upload gives an INSERT's rows in the place of that stream
 * @param tables are ClickHouse's external tables, by name
 */
public record ClientData(long maxUnzippedBytes, @Nullable Upload upload, Map<String, Table> tables) {
    public static final ClientData NONE = new ClientData(0, null, Map.of());

    /** The structure lists the columns, or is {@code auto}. */
    public record Table(Path file, String format, String structure) {}

    public ClientData withoutUpload() {
        return new ClientData(maxUnzippedBytes, null, tables);
    }
}
