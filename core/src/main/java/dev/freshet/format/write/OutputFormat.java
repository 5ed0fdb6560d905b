package dev.freshet.format.write;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import java.io.OutputStream;
import java.util.Map;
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

    /** This format for people, to whom an aggregate state is shown although no program could read it. */
    public OutputFormat showingStates() {
        return new OutputFormat(
                contentType,
                (out, settings) -> writer.apply(out, settings.with(Map.of(FormatSettings.PRINT_STATES.name(), "1"))));
    }
}
