package dev.freshet.format.arrow;

import static dev.freshet.error.ErrorCode.CANNOT_WRITE_TO_OSTREAM;
import static java.util.Objects.requireNonNull;

import dev.freshet.block.Block;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.context.FormatSettings;
import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.task.OrderedWork;
import dev.freshet.type.Field;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionUtil;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Writes Arrow or ArrowStream. A sink is not told when its statement fails, so rows wait on the heap, and Arrow's own
 * memory is held only while one batch is encoded. Another thread does that, while the rows of the next batch arrive.
 */
public final class ArrowSink implements ResultSink {
    private static final int MAX_BATCH_ROWS = 65_409;
    private static final long BATCH_BYTES = 8 << 20;

    private final OutputStream out;
    private final Settings settings;
    private final boolean isStream;
    private final BufferAllocator memory = ArrowMemory.forResult();
    private final List<Block> waiting = new ArrayList<>();

    /** What the library has written and the stream has not got yet. */
    private final ByteArrayOutputStream encoded = new ByteArrayOutputStream();

    /** Only one batch is under way, since all use the same vectors. Each gives the bytes that a row took. */
    private final OrderedWork<Long> batches = new OrderedWork<>(1, this::send);

    private List<Field> columns = List.of();
    private @Nullable VectorSchemaRoot vectors;
    private @Nullable ArrowWriter writer;
    private int waitingRows;

    /** It follows from the width of the rows so far. */
    private long batchRows = 4096;

    public ArrowSink(OutputStream out, Settings settings, boolean isStream) {
        this.out = out;
        this.settings = settings;
        this.isStream = isStream;
    }

    @Override
    public void start(List<Field> given) {
        columns = given;
        ColumnDefinition.requireDistinct(given.stream().map(Field::name).toList(), Position.NONE);
        ArrowEncoder encoder = new ArrowEncoder(settings.get(FormatSettings.ARROW_STRING_AS_STRING));
        vectors = VectorSchemaRoot.create(
                new Schema(given.stream()
                        .map(column -> encoder.field(column.name(), column.type()))
                        .toList()),
                memory);
        CompressionUtil.CodecType codec = switch (settings.get(FormatSettings.ARROW_COMPRESSION)) {
            case NONE -> CompressionUtil.CodecType.NO_COMPRESSION;
            case LZ4_FRAME -> CompressionUtil.CodecType.LZ4_FRAME;
            case ZSTD -> CompressionUtil.CodecType.ZSTD;
        };
        WritableByteChannel channel = Channels.newChannel(encoded);
        writer = isStream
                ? new ArrowStreamWriter(vectors, null, channel, IpcOption.DEFAULT, new ArrowCodecs(), codec)
                : new ArrowFileWriter(vectors, null, channel, Map.of(), IpcOption.DEFAULT, new ArrowCodecs(), codec);
    }

    @Override
    public void write(Block rows) {
        waiting.add(rows);
        waitingRows += rows.size();
        if (waitingRows >= batchRows) {
            writeBatch();
        }
    }

    private void writeBatch() {
        List<Block> blocks = List.copyOf(waiting);
        int rows = waitingRows;
        batches.add(() -> encode(blocks, rows));
        waiting.clear();
        waitingRows = 0;
    }

    private long encode(List<Block> blocks, int rows) {
        VectorSchemaRoot batch = requireNonNull(vectors);
        try {
            for (int column = 0; column < columns.size(); column++) {
                FieldVector vector = batch.getVector(column);
                vector.setInitialCapacity(rows);
                vector.allocateNew();
                ArrowEncoder.ColumnSetter setter =
                        ArrowEncoder.columnSetter(columns.get(column).type(), vector);
                int index = 0;
                for (Block block : blocks) {
                    setter.set(index, block.column(column), block.size());
                    index += block.size();
                }
            }
            batch.setRowCount(rows);
            long rowBytes = memory.getAllocatedMemory() / rows;
            requireNonNull(writer).writeBatch();
            return rowBytes;
        } catch (IOException failure) {
            throw unwritable(failure);
        } catch (OutOfMemoryException failure) {
            throw ArrowMemory.exhausted(failure);
        } finally {
            batch.clear();
        }
    }

    private void send(long rowBytes) {
        batchRows = Math.max(1, Math.min(MAX_BATCH_ROWS, BATCH_BYTES / Math.max(1, rowBytes)));
        try {
            encoded.writeTo(out);
            encoded.reset();
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }

    @Override
    public void finish() {
        if (waitingRows > 0) {
            writeBatch();
        }
        batches.drain();
        try {
            requireNonNull(writer).end();
            encoded.writeTo(out);
            out.flush();
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }

    private static QueryException unwritable(IOException failure) {
        return new QueryException(CANNOT_WRITE_TO_OSTREAM, "Cannot write the result: " + failure.getMessage(), failure);
    }
}
