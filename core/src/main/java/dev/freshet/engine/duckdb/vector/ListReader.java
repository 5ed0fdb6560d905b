package dev.freshet.engine.duckdb.vector;
import java.nio.ByteBuffer;
import org.duckdb.DuckDBDataChunkReader;
import org.jspecify.annotations.Nullable;
import java.nio.LongBuffer;

/** Reads a vector of lists whose elements have 64 bits, which the driver cannot. It may be used only while its chunk is open. */
final class ListReader {
    /** A list is the place of its first element among all the vector's, and its length. */
    private static final int ENTRY_WIDTH = 2 * Long.BYTES;

    private final ByteBuffer entries;
    private final @Nullable ByteBuffer validity;
    private final LongBuffer elements;

    ListReader(DuckDBDataChunkReader chunk, int column) {
        ByteBuffer vector = DriverInternals.vector(chunk, column);
        entries = DriverInternals.data(vector, chunk.rowCount() * ENTRY_WIDTH);
        validity = DriverInternals.validity(vector, chunk.rowCount());
        long count = DriverInternals.elementCount(vector);
        elements = count == 0 ? LongBuffer.allocate(0) : DriverInternals.data(DriverInternals.elements(vector), count * Long.BYTES).asLongBuffer();
    }

    /** A list that is NULL reads as an empty one. */
    LongBuffer get(int row) {
        return VectorReader.isNull(validity, row)
                ? elements.slice(0, 0)
                : elements.slice(Math.toIntExact(entries.getLong(row * ENTRY_WIDTH)), Math.toIntExact(entries.getLong(row * ENTRY_WIDTH + Long.BYTES)));
    }
}
