package dev.freshet.format.read.binary;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryDecoder;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.FilePart;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.HeaderColumns;
import dev.freshet.format.read.ReadContext;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the blocks of a Native file as rows. Every block must have the columns of the first. */
public final class NativeTable implements BinaryTable {
    private final Source source;
    private final FileChannel file;
    private final Cancellation cancellation;
    private final BinaryInput in;
    private final List<BinaryDecoder> decoders = new ArrayList<>();
    private List<Field> columns = List.of();
    private long blocks;
    private long rowsLeft;

    public static void open(Source source, List<Field> wanted, ReadContext context, Consumer<BinaryTable> reader)
            throws IOException {
        try (FileChannel file = FileChannel.open(context.seekable(source, false))) {
            reader.accept(new NativeTable(source, file, context.cancellation()));
        }
    }

    private NativeTable(Source source, FileChannel file, Cancellation cancellation) {
        this.source = source;
        this.file = file;
        this.cancellation = cancellation;
        this.in = new BinaryInput(new FilePart(file, 0), 0, BinaryInput.BUFFER_BYTES, cancellation);
        findRows();
    }

    /** The rest of the whole table's current block. */
    private NativeTable(NativeTable whole) {
        source = whole.source;
        file = whole.file;
        cancellation = whole.cancellation;
        in = new BinaryInput(InputStream.nullInputStream(), 0, 0, cancellation);
        decoders.addAll(whole.decoders);
        columns = whole.columns;
        rowsLeft = whole.rowsLeft;
    }

    @Override
    public @Nullable Part split(int minRows) {
        if (!findRows() || rowsLeft < minRows) {
            return null;
        }
        Part part = new Part(new NativeTable(this), rowsLeft);
        rowsLeft = 0;
        return part;
    }

    @Override
    public List<Field> columns() {
        return columns;
    }

    @Override
    public boolean next(Row row) {
        if (!findRows()) {
            return false;
        }
        rowsLeft--;
        try {
            for (BinaryDecoder decoder : decoders) {
                decoder.readCell(row);
            }
        } catch (QueryException failure) {
            throw BinaryTable.at(
                    "row " + row.line(), source, columns.get(row.size()).name(), failure);
        }
        return true;
    }

    private boolean findRows() {
        while (rowsLeft == 0 && !in.atEnd()) {
            block();
        }
        return rowsLeft > 0;
    }

    private void block() {
        blocks++;
        decoders.clear();
        String name = null;
        try {
            int count = BinaryTable.columnCount(in);
            rowsLeft = in.varying();
            if (count == 0 && rowsLeft > 0) {
                throw in.failure(INCORRECT_DATA, "The block has rows but no columns");
            }
            NativeBlock block = new NativeBlock(start -> new FilePart(file, start), in, cancellation);
            Row names = Row.binary();
            Row types = Row.binary();
            List<Field> own = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                name = BinaryTable.text(in, names);
                Type type = HeaderColumns.type(BinaryTable.text(in, types));
                own.add(new Field(name, type));
                decoders.add(block.column(type, rowsLeft));
                name = null;
            }
            if (columns.isEmpty()) {
                columns = own;
            } else if (count > 0 && !own.equals(columns)) {
                throw in.failure(INCORRECT_DATA, "The block has other columns than the first");
            }
        } catch (QueryException failure) {
            throw BinaryTable.at("block " + blocks, source, name, failure);
        }
    }
}
