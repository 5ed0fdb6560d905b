package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.codec.Header;
import dev.freshet.format.codec.RowBinaryEncoder;
import dev.freshet.type.Field;
import java.io.OutputStream;
import java.util.List;

/** RowBinary: the values one after another. It has no place for totals. */
public final class RowBinaryWriter implements RowWriter {
    private static final int PIECE = 1 << 16;

    private final OutputStream stream;
    private final Header header;
    private final BinaryOutput out = new BinaryOutput();
    private RowBinaryEncoder[] encoders = {};

    public RowBinaryWriter(OutputStream stream, Header header) {
        this.stream = stream;
        this.header = header;
    }

    @Override
    public void start(List<Field> columns) {
        encoders = columns.stream()
                .map(column -> RowBinaryEncoder.of(column.type()))
                .toArray(RowBinaryEncoder[]::new);
        if (header != Header.NONE) {
            out.varying(columns.size());
        }
        header.rows(columns).rows().stream().flatMap(List::stream).forEach(text -> out.string((String) text));
    }

    @Override
    public void row(Block block, int row) {
        for (int i = 0; i < encoders.length; i++) {
            encoders[i].write(block.get(row, i), out);
        }
        if (out.size() >= PIECE) {
            out.send(stream, false);
        }
    }

    @Override
    public void finish() {
        out.send(stream, true);
    }
}
