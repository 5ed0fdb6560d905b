package dev.freshet.format.avro;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.file.FilePart;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.ColumnMatcher;
import dev.freshet.format.read.ReadContext;
import dev.freshet.format.read.binary.BinaryTable;
import dev.freshet.format.read.binary.TranscodedTable;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;

/** Reads Avro's container files. The library unpacks the blocks, and their values are read without being made into objects. */
public final class AvroTable extends TranscodedTable {
    private static final int MAX_BLOCK_BYTES = 256 << 20;
    private static final Set<String> CODECS = Set.of("null", "deflate", "snappy", "zstandard", "bzip2");

    private final DataFileReader<?> reader;
    private final List<AvroDecoder> values = new ArrayList<>();
    private BinaryDecoder block = DecoderFactory.get().binaryDecoder(new byte[0], null);
    private long rowsLeft;

    public static void open(Source source, List<Field> wanted, ReadContext context, Consumer<BinaryTable> consumer)
            throws IOException {
        Path path = context.seekableWithSchema(source, "Avro");
        try (FileChannel file = FileChannel.open(path)) {
            requireWhole(file, context.cancellation());
            try (DataFileReader<?> reader = new DataFileReader<>(path.toFile(), new GenericDatumReader<>())) {
                consumer.accept(new AvroTable(source, reader, wanted, context.cancellation()));
            }
        } catch (IOException | RuntimeException | StackOverflowError failure) {
            throw damaged(source, "Avro", failure);
        }
    }

    /** The library allocates whatever length it reads, and takes a file that is cut short for one that has ended. */
    private static void requireWhole(FileChannel file, Cancellation cancellation) throws IOException {
        InputStream stream = new BufferedInputStream(new FilePart(file, 0));
        Decoder in = DecoderFactory.get().directBinaryDecoder(stream, null);
        if (!Arrays.equals(stream.readNBytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
            throw new IOException("It does not start as Avro does");
        }
        for (long count = in.readMapStart(); count > 0; count = count > 1 ? count - 1 : in.mapNext()) {
            String key = text(stream, length(in));
            String value = text(stream, length(in));
            if (key.equals(DataFileConstants.CODEC) && !CODECS.contains(value)) {
                throw new QueryException(
                        NOT_IMPLEMENTED, "Avro's codec " + Quoting.excerpt(value) + " is not supported");
            }
        }
        in.skipFixed(DataFileConstants.SYNC_SIZE);
        for (stream.mark(1); stream.read() >= 0; stream.mark(1)) {
            stream.reset();
            cancellation.check();
            if (in.readLong() < 0) {
                throw new IOException("A block has a negative number of rows");
            }
            in.skipFixed(length(in) + DataFileConstants.SYNC_SIZE);
        }
    }

    private static String text(InputStream stream, int length) throws IOException {
        byte[] bytes = stream.readNBytes(length);
        if (bytes.length < length) {
            throw new IOException("The header is cut short");
        }
        return new String(bytes, UTF_8);
    }

    private static int length(Decoder in) throws IOException {
        return (int) Objects.checkIndex(in.readLong(), MAX_BLOCK_BYTES);
    }

    private AvroTable(Source source, DataFileReader<?> reader, List<Field> wanted, Cancellation cancellation) {
        super(source, cancellation);
        this.reader = reader;
        if (reader.getSchema().getType() != Schema.Type.RECORD
                || reader.getSchema().getFields().isEmpty()) {
            throw new QueryException(
                    INCORRECT_DATA,
                    source.title() + " must hold records with fields, not "
                            + reader.getSchema().getName());
        }
        ColumnMatcher matcher = new ColumnMatcher(wanted);
        for (Schema.Field field : reader.getSchema().getFields()) {
            int place = matcher.find(field.name());
            try {
                // A column that nobody reads may have any type.
                AvroDecoder decoder = place == ColumnMatcher.NONE && !wanted.isEmpty()
                        ? AvroDecoder.skipping(field.schema())
                        : AvroDecoder.of(
                                field.schema(),
                                place == ColumnMatcher.NONE
                                        ? null
                                        : wanted.get(place).type(),
                                Set.of());
                values.add(decoder);
                addColumn(field.name(), decoder.type());
            } catch (QueryException failure) {
                throw BinaryTable.at("the schema", source, field.name(), failure);
            }
        }
    }

    @Override
    protected boolean advance() throws IOException {
        if (rowsLeft == 0) {
            if (!block.isEnd()) {
                throw new IOException("A block holds more than its rows");
            }
            if (!findBlock()) {
                return false;
            }
            rowsLeft = reader.getBlockCount();
            ByteBuffer bytes = reader.nextBlock();
            block = DecoderFactory.get()
                    .binaryDecoder(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining(), block);
        }
        rowsLeft--;
        return true;
    }

    /** The library reports the end at a block without rows too, and goes on if it is asked again. */
    private boolean findBlock() throws IOException {
        for (long before = -1; before != reader.tell(); ) {
            before = reader.tell();
            if (reader.hasNext()) {
                return true;
            }
        }
        return false;
    }

    @Override
    protected void write(int column, BinaryOutput out) throws IOException {
        values.get(column).writer().write(block, out);
    }
}
