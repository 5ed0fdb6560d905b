package dev.freshet.format.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.FilePart;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.ColumnMatcher;
import dev.freshet.format.read.ReadContext;
import dev.freshet.format.read.binary.BinaryTable;
import dev.freshet.format.read.binary.TranscodedTable;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.MessageChannelReader;
import org.apache.arrow.vector.ipc.message.MessageResult;
import org.apache.arrow.vector.util.TransferPair;
import org.jspecify.annotations.Nullable;

/** Reads Arrow's file format and its stream format, which their first bytes tell apart. */
public final class ArrowTable extends TranscodedTable {
    private static final byte[] FILE_MAGIC = "ARROW1".getBytes(UTF_8);
    private static final int MAX_METADATA_BYTES = 16 << 20;

    /** Batches go to other threads only while all that are in memory take less than this. */
    private static final long MAX_SHARED_BYTES = 256L << 20;

    private final Source source;
    private final List<Field> wanted;
    private final BufferAllocator memory;
    private final ArrowReader reader;
    private final VectorSchemaRoot batch;

    /** Whether it has one batch, which was taken from another table of the same reader. */
    private final boolean isPart;

    private final Cancellation cancellation;
    private final List<ArrowDecoder> values = new ArrayList<>();

    /** Only a part has them, as its vectors do not change. */
    private FlatColumn[] flat = {};

    private int row = -1;
    private boolean isOver;

    /** What went wrong as a batch was loaded ahead. It is reported with the row that needs the batch. */
    private @Nullable Exception failedAhead;

    public static void open(Source source, List<Field> wanted, ReadContext context, Consumer<BinaryTable> consumer)
            throws IOException {
        try (FileChannel file = FileChannel.open(context.seekableWithSchema(source, "Arrow"))) {
            ArrowMemory memory = ArrowMemory.forFile(file.size());
            try (ArrowReader reader = reader(file, memory)) {
                consumer.accept(new ArrowTable(
                        source, reader, reader.getVectorSchemaRoot(), false, wanted, memory, context.cancellation()));
            } catch (IOException | RuntimeException | StackOverflowError failure) {
                // A damaged schema can be its own child, which the library follows without end.
                throw damaged(source, "Arrow", failure);
            } finally {
                memory.freeAll();
            }
        }
    }

    private static ArrowReader reader(FileChannel file, BufferAllocator memory) throws IOException {
        if (Arrays.equals(new FilePart(file, 0).readNBytes(FILE_MAGIC.length), FILE_MAGIC)) {
            return new ArrowFileReader(file, memory, new ArrowCodecs());
        }
        MessageChannelReader messages = new MessageChannelReader(new ReadChannel(file), memory) {
            /** The library allocates whatever length it reads, and takes a length that is cut short for the end. */
            @Override
            public @Nullable MessageResult readNext() throws IOException {
                ByteBuffer start = ByteBuffer.wrap(new FilePart(file, file.position()).readNBytes(Long.BYTES))
                        .order(ByteOrder.LITTLE_ENDIAN);
                if (start.hasRemaining()) {
                    int first = start.getInt();
                    int length = first == -1 ? start.getInt() : first;
                    if (length < 0 || length > MAX_METADATA_BYTES) {
                        throw new IOException("A message's length is out of range");
                    }
                    if (length == 0 && file.size() - file.position() > start.position()) {
                        throw new IOException("More follows the end of the stream");
                    }
                }
                return super.readNext();
            }
        };
        return new ArrowStreamReader(messages, memory, new ArrowCodecs());
    }

    private ArrowTable(
            Source source,
            ArrowReader reader,
            VectorSchemaRoot batch,
            boolean isPart,
            List<Field> wanted,
            BufferAllocator memory,
            Cancellation cancellation) {
        super(source, cancellation);
        this.reader = reader;
        this.cancellation = cancellation;
        this.source = source;
        this.wanted = wanted;
        this.memory = memory;
        this.batch = batch;
        this.isPart = isPart;
        ColumnMatcher matcher = new ColumnMatcher(wanted);
        for (FieldVector vector : batch.getFieldVectors()) {
            int place = matcher.find(vector.getName());
            try {
                // A column that nobody reads may have any type.
                ArrowDecoder decoder = place == ColumnMatcher.NONE && !wanted.isEmpty()
                        ? ArrowDecoder.NULLS
                        : ArrowDecoder.of(
                                vector,
                                place == ColumnMatcher.NONE
                                        ? null
                                        : wanted.get(place).type(),
                                reader);
                values.add(decoder);
                addColumn(vector.getName(), decoder.type());
            } catch (QueryException failure) {
                throw BinaryTable.at("the schema", source, vector.getName(), failure);
            }
        }
    }

    @Override
    protected boolean advance() throws IOException {
        if (failedAhead instanceof QueryException coded) {
            throw coded;
        } else if (failedAhead != null) {
            throw new IOException(failedAhead);
        }
        if (isOver) {
            return false;
        }
        try {
            for (row++; row >= batch.getRowCount(); row = 0) {
                cancellation.check();
                if (isPart) {
                    batch.close();
                    return false;
                }
                if (values.isEmpty() || !reader.loadNextBatch()) {
                    return false;
                }
            }
            return true;
        } catch (OutOfMemoryException failure) {
            throw ArrowMemory.exhausted(failure);
        }
    }

    /** A later batch may change a dictionary, so batches that use one stay with the reader. */
    @Override
    public @Nullable Part split(int minRows) {
        if (row + 1 == batch.getRowCount() && !isOver) {
            loadAhead();
        }
        int rows = batch.getRowCount() - row - 1;
        if (isOver
                || rows < minRows
                || !reader.getDictionaryIds().isEmpty()
                || memory.getAllocatedMemory() > MAX_SHARED_BYTES) {
            return null;
        }
        List<FieldVector> moved =
                IntStream.range(0, values.size()).mapToObj(this::move).toList();
        ArrowTable part = new ArrowTable(
                source,
                reader,
                new VectorSchemaRoot(batch.getSchema(), moved, batch.getRowCount()),
                true,
                wanted,
                memory,
                cancellation);
        part.row = row;
        row += rows;
        return new Part(part, rows);
    }

    @Override
    protected boolean readDirectly(int column, Row cells) {
        if (isPart && flat.length == 0) {
            flat = new FlatColumn[values.size()];
            Arrays.setAll(
                    flat,
                    i -> batch.getVector(i).getValueCount() < batch.getRowCount()
                            ? FlatColumn.NONE
                            : FlatColumn.of(batch.getVector(i), values.get(i).type()));
        }
        return isPart && flat[column].read(row, cells);
    }

    /** A column that nobody reads stays behind, as the library cannot move vectors of every type. */
    private FieldVector move(int column) {
        FieldVector vector = batch.getVector(column);
        if (values.get(column).type().equals(Types.NULL)) {
            return new NullVector(vector.getName());
        }
        TransferPair pair = vector.getTransferPair(vector.getField(), memory);
        pair.transfer();
        return (FieldVector) pair.getTo();
    }

    private void loadAhead() {
        try {
            isOver = !advance();
            row--;
        } catch (IOException | RuntimeException failure) {
            failedAhead = failure;
            isOver = true;
        }
    }

    @Override
    protected void write(int column, BinaryOutput out) {
        values.get(column).writer().write(row, out);
    }
}
