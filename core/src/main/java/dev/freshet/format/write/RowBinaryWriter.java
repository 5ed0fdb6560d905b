package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.context.ResultSink;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.codec.CellEncoder;
import dev.freshet.format.codec.Header;
import dev.freshet.type.Field;
import java.io.OutputStream;
import java.util.List;

/** RowBinary: the values one after another. It has no place for totals. */
public final class RowBinaryWriter implements ResultSink {
    private final RowOutput output;
    private final Header header;
    private CellEncoder[] encoders = {};

    public RowBinaryWriter(OutputStream stream, Header header) {
        this.output = new RowOutput(stream);
        this.header = header;
    }

    @Override
    public void start(List<Field> columns) {
        encoders = columns.stream().map(column -> CellEncoder.of(column.type())).toArray(CellEncoder[]::new);
        BinaryOutput out = output.buffer();
        if (header != Header.NONE) {
            out.varying(columns.size());
        }
        header.rows(columns).rows().stream().flatMap(List::stream).forEach(text -> out.string((String) text));
    }

    @Override
    public void write(Block rows) {
        output.write(rows, this::row);
    }

    private void row(Block block, int row, long number, BinaryOutput out) {
        for (int i = 0; i < encoders.length; i++) {
            encoders[i].write(block.column(i), row, out);
        }
    }

    @Override
    public void flush() {
        output.flush();
    }

    @Override
    public void finish() {
        output.flush();
    }
}
