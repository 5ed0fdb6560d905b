package dev.freshet.format.write;

import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import java.io.OutputStream;
import java.util.function.BiFunction;
import java.util.function.Function;

/** How the results of one format are written, and the Content-Type that they have over HTTP. */
public record OutputFormat(String contentType, BiFunction<OutputStream, Settings, ResultSink> writer) {
    public static OutputFormat binary(BiFunction<OutputStream, Settings, ResultSink> writer) {
        return new OutputFormat("application/octet-stream", writer);
    }

    public static OutputFormat text(String contentType, Function<TextOutput, ResultSink> writer) {
        return new OutputFormat(contentType, (out, settings) -> writer.apply(new TextOutput(out, settings)));
    }
}
