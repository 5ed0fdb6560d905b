package dev.freshet.format.write;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.block.Block;
import dev.freshet.context.FormatSettings;
import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Consumer;

/** Native: blocks of whole columns. As in ClickHouse, a result without rows has no block, and totals are left out. */
public final class NativeWriter implements ResultSink {
    private static final int BLOCK_ROWS = 65_409;
    private static final int BLOCK_BYTES = 4 << 20;
    private static final int ROWS_AT_ONCE = 2048;
    private static final long REVISION_WITH_LOW_CARDINALITY = 54_405;
    public static final long REVISION_WITH_SERIALIZATION_KIND = 54_454;

    private final Consumer<BinaryOutput> blocks;
    private final Runnable onFinish;
    private final long revision;
    private final BinaryOutput out = new BinaryOutput();
    private List<Field> fields = List.of();
    private NativeColumn[] columns = {};
    private int rows;
    private long bytes;

    public NativeWriter(OutputStream stream, Settings settings) {
        this.blocks = block -> block.send(stream, false);
        this.onFinish = () -> out.send(stream, true);
        this.revision = settings.get(FormatSettings.CLIENT_PROTOCOL_VERSION);
        if (revision != 0 && revision < REVISION_WITH_LOW_CARDINALITY) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "Setting client_protocol_version must be 0, or at least " + REVISION_WITH_LOW_CARDINALITY);
        }
    }

    /** Hands each block to a consumer, which must send it and so empty the buffer. */
    public NativeWriter(long revision, Consumer<BinaryOutput> blocks) {
        this.revision = revision;
        this.blocks = blocks;
        this.onFinish = () -> {};
    }

    /** Writes a block without rows, which tells a client the columns. */
    public void header() {
        block();
    }

    @Override
    public void start(List<Field> given) {
        fields = given;
        columns = given.stream().map(field -> NativeColumn.of(field.type())).toArray(NativeColumn[]::new);
    }

    @Override
    public void write(Block block) {
        for (int first = 0; first < block.size(); ) {
            int end = first + Math.min(block.size() - first, Math.min(ROWS_AT_ONCE, BLOCK_ROWS - rows));
            for (int i = 0; i < columns.length; i++) {
                bytes += columns[i].add(block.column(i), first, end);
            }
            rows += end - first;
            first = end;
            if (rows == BLOCK_ROWS || bytes >= BLOCK_BYTES) {
                block();
            }
        }
    }

    @Override
    public void flush() {
        finish();
    }

    @Override
    public void finish() {
        if (rows > 0) {
            block();
        }
        onFinish.run();
    }

    private void block() {
        if (revision > 0) {
            blockInfo();
        }
        out.varying(columns.length);
        out.varying(rows);
        for (int i = 0; i < columns.length; i++) {
            Type type = fields.get(i).type();
            out.string(fields.get(i).name());
            // The oldest revision has no zone in a plain DateTime's name.
            out.string(revision == 0 && type instanceof Type.DateTime ? "DateTime" : type.toString());
            if (revision >= REVISION_WITH_SERIALIZATION_KIND) {
                out.fixed(0, 1);
            }
            for (int left = rows == 0 ? 0 : NativeColumn.dictionaries(type); left > 0; left--) {
                out.fixed(NativeColumn.DICTIONARY_VERSION, Long.BYTES);
            }
            columns[i].moveTo(out);
        }
        blocks.accept(out);
        rows = 0;
        bytes = 0;
    }

    /** Writes numbered fields, ended by 0. They say that the block is no overflow row, and belongs to no bucket. */
    private void blockInfo() {
        out.varying(1);
        out.fixed(0, 1);
        out.varying(2);
        out.fixed(-1, Integer.BYTES);
        out.varying(0);
    }
}
