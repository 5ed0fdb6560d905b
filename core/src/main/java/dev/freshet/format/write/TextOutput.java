package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter;
import java.io.OutputStream;
import java.util.function.Function;

/** Gathers a writer's text and sends it on in large pieces, each string as its own bytes. The buffer grows only as far as it is used. */
public final class TextOutput {
    private static final int PIECE = 1 << 15;

    private final RowOutput bytes;
    private final Settings settings;
    private final TimeStyle times;
    private final StringBuilder buffer = new StringBuilder(1024);

    TextOutput(OutputStream stream, Settings settings) {
        this.times = new TimeStyle(settings.get(FormatSettings.TIME_OUTPUT));
        this.bytes = new RowOutput(stream);
        this.settings = settings;
    }

    Settings settings() {
        return settings;
    }

    /** A format's printer for a column, under the settings that hold for all text formats. */
    ValuePrinter.Printer printer(Type type, Function<Type, ValuePrinter.Printer> format) {
        return times.printer(type, format);
    }

    StringBuilder buffer() {
        return buffer;
    }

    /** Writes rows after the text so far. */
    void write(Block rows, RowOutput.Encoder encoder) {
        moveText();
        bytes.write(rows, encoder);
    }

    /** The number of rows that {@link #write} has got. */
    long rows() {
        return bytes.rows();
    }

    /** Marks a place where the text may be cut. */
    void endRow() {
        if (buffer.length() >= PIECE) {
            moveText();
            bytes.sendIfFull();
        }
    }

    void flush() {
        moveText();
        bytes.flush();
    }

    private void moveText() {
        if (!buffer.isEmpty()) {
            bytes.buffer().text(buffer.toString());
            buffer.setLength(0);
        }
    }
}
