package dev.freshet.format.write;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter;
import java.io.OutputStream;
import java.util.function.Function;

/** Gathers a writer's text and sends it on in large pieces, each string as its own bytes. The buffer grows only as far as it is used. */
public final class TextOutput {
    private static final int PIECE = 1 << 15;

    private final OutputStream stream;
    private final Settings settings;
    private final TimeStyle times;
    private final StringBuilder buffer = new StringBuilder(1024);

    TextOutput(OutputStream stream, Settings settings) {
        this.times = new TimeStyle(settings.get(FormatSettings.TIME_OUTPUT));
        this.stream = stream;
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

    /** Marks a place where the text may be cut. */
    void endRow() {
        if (buffer.length() >= PIECE) {
            send(false);
        }
    }

    void finish() {
        send(true);
    }

    private void send(boolean flushes) {
        byte[] bytes = ByteStrings.bytes(buffer.toString());
        buffer.setLength(0);
        BinaryOutput.send(stream, bytes, bytes.length, flushes);
    }
}
