package dev.freshet.format.write;

import static dev.freshet.error.ErrorCode.UNKNOWN_FORMAT;

import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.Header;
import java.io.OutputStream;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The output formats by name, in any case. */
public final class OutputFormats {
    private record Format(String contentType, BiFunction<OutputStream, Settings, ResultSink> writer) {}

    private static final String PLAIN = "text/plain; charset=UTF-8";
    private static final String TSV = "text/tab-separated-values; charset=UTF-8";
    private static final String JSON = "application/json; charset=UTF-8";
    private static final String JSON_LINES = "application/x-ndjson; charset=UTF-8";
    private static final String BINARY = "application/octet-stream";
    private static final Map<String, Format> FORMATS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    static {
        for (Header header : Header.values()) {
            addDelimited(header);
            FORMATS.put(
                    "RowBinary" + header.suffix(),
                    new Format(BINARY, (out, settings) -> new RowBinaryWriter(out, header)));
        }
        FORMATS.put("Native", new Format(BINARY, NativeWriter::new));
        FORMATS.put("Parquet", new Format(BINARY, (out, settings) -> new ParquetWriter(out)));
        addJson("", JsonPrinters::typed);
        addJson("Strings", JsonPrinters::strings);
        List.of("JSONLines", "NDJSON", "JSONL").forEach(name -> FORMATS.put(name, find("JSONEachRow")));
        add(
                JSON_LINES,
                (out, settings) -> new JsonRowsWriter(out, JsonPrinters.typed(settings), JsonRowsWriter.Style.INDENTED),
                "PrettyJSONEachRow",
                "PrettyJSONLines",
                "PrettyNDJSON");
        add(
                JSON,
                (out, settings) -> new JsonRowsWriter(out, JsonPrinters.typed(settings), JsonRowsWriter.Style.NUMBERED),
                "JSONObjectEachRow");
        addJsonColumns("JSONColumns", JsonColumnsWriter.Style.OBJECT);
        addJsonColumns("JSONCompactColumns", JsonColumnsWriter.Style.ARRAY);
        addJsonColumns("JSONColumnsWithMetadata", JsonColumnsWriter.Style.DOCUMENT);
        add(TSV, (out, settings) -> new TskvWriter(out), "TSKV");
        FORMATS.put("LineAsString", find("TSVRaw"));
        add(PLAIN, (out, settings) -> new ValuesWriter(out), "Values");
        add(PLAIN, (out, settings) -> new VerticalWriter(out), "Vertical");
        add(PLAIN, (out, settings) -> new MarkdownWriter(out), "Markdown", "MD");
        add(PLAIN, (out, settings) -> new NullWriter(), "Null");
        addPretty("Pretty", PrettyTable.Style.RULED);
        addPretty("PrettyCompact", PrettyTable.Style.COMPACT);
        addPretty("PrettySpace", PrettyTable.Style.SPACED);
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

    public static Set<String> names() {
        return Collections.unmodifiableSet(FORMATS.keySet());
    }

    private static Format find(String name) {
        Format format = FORMATS.get(name);
        if (format == null) {
            throw new QueryException(UNKNOWN_FORMAT, "Unknown output format " + name);
        }
        return format;
    }

    private static void addDelimited(Header header) {
        String suffix = header.suffix();
        add(TSV, (out, settings) -> TabSeparatedWriter.escaped(out, header), "TabSeparated" + suffix, "TSV" + suffix);
        add(
                TSV,
                (out, settings) -> TabSeparatedWriter.raw(out, header),
                "TabSeparatedRaw" + suffix,
                "TSVRaw" + suffix,
                "Raw" + suffix);
        add(
                "text/csv; charset=UTF-8; header=" + (header == Header.NONE ? "absent" : "present"),
                (out, settings) -> new CsvWriter(out, header, settings),
                "CSV" + suffix);
    }

    /** The formats that come both with JSON's own values and with strings alone. */
    private static void addJson(String kind, Function<Settings, JsonPrinters> json) {
        String objects = "JSON" + kind;
        String arrays = "JSONCompact" + kind;
        add(
                JSON,
                (out, settings) ->
                        JsonDocumentWriter.objects(out, json.apply(settings).inDocument(), settings),
                objects);
        add(
                JSON,
                (out, settings) ->
                        JsonDocumentWriter.arrays(out, json.apply(settings).inDocument(), settings),
                arrays);
        add(JSON_LINES, (out, settings) -> new JsonObjectWriter(out, json.apply(settings)), objects + "EachRow");
        for (Header header : Header.values()) {
            add(
                    PLAIN,
                    (out, settings) -> new JsonArrayWriter(out, header, json.apply(settings)),
                    arrays + "EachRow" + header.suffix());
        }
        add(
                JSON,
                (out, settings) -> new JsonRowsWriter(out, json.apply(settings), JsonRowsWriter.Style.OBJECT_EVENTS),
                objects + "EachRowWithProgress");
        add(
                JSON,
                (out, settings) -> new JsonRowsWriter(out, json.apply(settings), JsonRowsWriter.Style.ARRAY_EVENTS),
                arrays + "EachRowWithProgress");
    }

    private static void addJsonColumns(String name, JsonColumnsWriter.Style style) {
        add(JSON, (out, settings) -> new JsonColumnsWriter(out, style, settings), name);
    }

    /** A table has no colors and is always one block, so the names that ask for that mean the same. */
    private static void addPretty(String name, PrettyTable.Style style) {
        add(
                PLAIN,
                (out, settings) -> new PrettyWriter(out, style),
                name,
                name + "NoEscapes",
                name + "MonoBlock",
                name + "NoEscapesMonoBlock");
    }

    private static void add(String contentType, BiFunction<TextOutput, Settings, ResultSink> writer, String... names) {
        for (String name : names) {
            FORMATS.put(
                    name,
                    new Format(contentType, (out, settings) -> writer.apply(new TextOutput(out, settings), settings)));
        }
    }
}
