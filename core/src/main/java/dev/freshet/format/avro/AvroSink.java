package dev.freshet.format.avro;

import static dev.freshet.error.ErrorCode.CANNOT_WRITE_TO_OSTREAM;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.block.Block;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.format.write.RowWriter;
import dev.freshet.type.Field;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Writes an Avro container file. As in ClickHouse, a column keeps its name even if Avro's rules for names forbid it. */
public final class AvroSink implements RowWriter {
    private final OutputStream out;
    private final DataFileWriter<Object> file = new DataFileWriter<>(new GenericDatumWriter<>());
    private final ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    private final BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(encoded, null);
    private @Nullable AvroEncoder rows;

    public AvroSink(OutputStream out, Settings settings) {
        this.out = out;
        String codec = settings.get(FormatSettings.AVRO_CODEC);
        file.setCodec(CodecFactory.fromString(codec.isEmpty() ? "snappy" : codec.equals("zstd") ? "zstandard" : codec));
        file.setFlushOnEveryBlock(false);
    }

    @Override
    public void start(List<Field> columns) {
        ColumnDefinition.requireDistinct(columns.stream().map(Field::name).toList(), Position.NONE);
        AtomicInteger names = new AtomicInteger();
        rows = AvroEncoder.record("row", columns, () -> "type_" + names.incrementAndGet());
        try {
            file.create(
                    new Schema.Parser(NameValidator.NO_VALIDATION)
                            .parse(new ObjectMapper().writeValueAsString(rows.schema())),
                    out);
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }

    @Override
    public void row(Block block, int row) {
        try {
            encoded.reset();
            requireNonNull(rows)
                    .write(
                            block.columns().stream()
                                    .<@Nullable Object>map(column -> column.get(row))
                                    .toList(),
                            encoder);
            file.appendEncoded(ByteBuffer.wrap(encoded.toByteArray()));
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }

    @Override
    public void finish() {
        try {
            file.flush();
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }

    private static QueryException unwritable(IOException failure) {
        return new QueryException(CANNOT_WRITE_TO_OSTREAM, "Cannot write the result: " + failure.getMessage(), failure);
    }
}
