package dev.freshet.format;

import static dev.freshet.error.ErrorCode.UNKNOWN_FORMAT;

import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import java.io.OutputStream;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The output formats by name, in any case. */
public final class OutputFormats {
    private record Format(String contentType, BiFunction<OutputStream, Settings, ResultSink> writer) {}

    private static final String PLAIN = "text/plain; charset=UTF-8";
    private static final String TSV = "text/tab-separated-values; charset=UTF-8";
    private static final String JSON_LINES = "application/x-ndjson; charset=UTF-8";

    private static final Map<String, Format> FORMATS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    static {
        for (OutputHeader header : OutputHeader.values()) {
            add(header, TSV, (out, settings) -> TabSeparatedWriter.escaped(out, header), "TabSeparated", "TSV");
            add(
                    header,
                    TSV,
                    (out, settings) -> TabSeparatedWriter.raw(out, header),
                    "TabSeparatedRaw",
                    "TSVRaw",
                    "Raw");
            add(
                    header,
                    "text/csv; charset=UTF-8; header=" + (header == OutputHeader.NONE ? "absent" : "present"),
                    (out, settings) -> new CsvWriter(out, header, settings),
                    "CSV");
            add(header, PLAIN, (out, settings) -> new JsonArrayWriter(out, header, settings), "JSONCompactEachRow");
        }
        add(OutputHeader.NONE, JSON_LINES, JsonObjectWriter::new, "JSONEachRow", "JSONLines", "NDJSON", "JSONL");
        FORMATS.put("Parquet", new Format("application/octet-stream", (out, settings) -> new ParquetWriter(out)));
        addPlain("Values", ValuesWriter::new);
        addPlain("Vertical", VerticalWriter::new);
        addPlain("Null", out -> new NullWriter());
        addPlain("Pretty", out -> new PrettyWriter(out, PrettyTable.Style.RULED));
        addPlain("PrettyCompact", out -> new PrettyWriter(out, PrettyTable.Style.COMPACT));
    }

    private OutputFormats() {}

    /** The sink writes nothing before {@code start}. In {@code finish} it flushes the stream and leaves it open. */
    public static ResultSink writer(String name, OutputStream out, Settings settings) {
        return find(name).writer().apply(out, settings);
    }

    /** Fails with UNKNOWN_FORMAT unless there is such a format. */
    public static void check(String name) {
        find(name);
    }

    public static String contentType(String name) {
        return find(name).contentType();
    }

    private static Format find(String name) {
        Format format = FORMATS.get(name);
        if (format == null) {
            throw new QueryException(UNKNOWN_FORMAT, "Unknown output format " + name);
        }
        return format;
    }

    private static void addPlain(String name, Function<TextOutput, ResultSink> writer) {
        FORMATS.put(name, new Format(PLAIN, (out, settings) -> writer.apply(new TextOutput(out))));
    }

    private static void add(
            OutputHeader header,
            String contentType,
            BiFunction<TextOutput, Settings, ResultSink> writer,
            String... names) {
        for (String name : names) {
            FORMATS.put(
                    name + header.suffix(),
                    new Format(contentType, (out, settings) -> writer.apply(new TextOutput(out), settings)));
        }
    }
}
