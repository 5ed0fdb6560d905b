package dev.freshet.format;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.UNKNOWN_FORMAT;
import static dev.freshet.format.write.OutputFormat.binary;
import static dev.freshet.format.write.OutputFormat.text;

import dev.freshet.analyze.data.DataRequest;
import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.arrow.ArrowSink;
import dev.freshet.format.arrow.ArrowTable;
import dev.freshet.format.avro.AvroSink;
import dev.freshet.format.avro.AvroTable;
import dev.freshet.format.codec.Header;
import dev.freshet.format.file.Compression;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.InputFormat;
import dev.freshet.format.read.RowSplitter;
import dev.freshet.format.read.TextSyntax;
import dev.freshet.format.read.binary.BinaryReader;
import dev.freshet.format.read.binary.NativeTable;
import dev.freshet.format.read.binary.ParquetRows;
import dev.freshet.format.read.binary.RowBinaryTable;
import dev.freshet.format.read.text.CsvSplitter;
import dev.freshet.format.read.text.JsonDocumentSplitter.Shape;
import dev.freshet.format.read.text.JsonSplitter;
import dev.freshet.format.read.text.LineSplitter;
import dev.freshet.format.read.text.TabSplitter;
import dev.freshet.format.read.text.TextReader;
import dev.freshet.format.read.text.TskvSplitter;
import dev.freshet.format.read.values.ValuesInput;
import dev.freshet.format.write.CsvWriter;
import dev.freshet.format.write.DelimitedWriter;
import dev.freshet.format.write.JsonColumnsWriter;
import dev.freshet.format.write.JsonDocumentWriter;
import dev.freshet.format.write.JsonPrinters;
import dev.freshet.format.write.JsonRowsWriter;
import dev.freshet.format.write.JsonRowsWriter.Style;
import dev.freshet.format.write.MarkdownWriter;
import dev.freshet.format.write.NativeWriter;
import dev.freshet.format.write.OutputFormat;
import dev.freshet.format.write.ParquetWriter;
import dev.freshet.format.write.PrettyTable;
import dev.freshet.format.write.PrettyWriter;
import dev.freshet.format.write.RowBinaryWriter;
import dev.freshet.format.write.TextOutput;
import dev.freshet.format.write.TskvWriter;
import dev.freshet.format.write.ValuesWriter;
import dev.freshet.format.write.VerticalWriter;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All formats by name, in any case. */
public final class Formats {
    public record Description(String name, boolean isInput, boolean isOutput) {}

    public static final String EVENT_STREAM = "EventStream";

    private static final String PLAIN = "text/plain; charset=UTF-8";
    private static final String TSV = "text/tab-separated-values; charset=UTF-8";
    private static final String JSON = "application/json; charset=UTF-8";
    private static final String JSON_LINES = "application/x-ndjson; charset=UTF-8";

    private static final Map<String, InputFormat> READERS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private static final Map<String, OutputFormat> WRITERS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private static final Map<String, String> BY_EXTENSION = new HashMap<>();

    static {
        for (Header header : Header.values()) {
            addWith(header);
        }
        add("Native .native", new BinaryReader(NativeTable::open), binary(NativeWriter::new));
        add("Parquet .parquet", new ParquetRows.Reader(), binary((out, settings) -> new ParquetWriter(out)));
        // These are lambdas, since a reference to a method would load its library at once.
        InputFormat arrow =
                new BinaryReader((source, wanted, context, reader) -> ArrowTable.open(source, wanted, context, reader));
        add("Arrow .arrow .feather", arrow, binary((out, settings) -> new ArrowSink(out, settings, false)));
        add("ArrowStream .arrows .arrowstream", arrow, binary((out, settings) -> new ArrowSink(out, settings, true)));
        add(
                "Avro .avro",
                new BinaryReader((source, wanted, context, reader) -> AvroTable.open(source, wanted, context, reader)),
                binary((out, settings) -> new AvroSink(out, settings)));
        add("RowBinaryWithDefaults", new BinaryReader(new RowBinaryTable.Layout(Header.NONE, true)), null);
        add(
                "RowBinaryWithNamesAndTypesAndDefaults",
                new BinaryReader(new RowBinaryTable.Layout(Header.NAMES_AND_TYPES, true)),
                null);
        add("Values .values", new ValuesInput.Reader(), text(PLAIN, ValuesWriter::new));
        add("TSKV", new TextReader(TextSyntax.TSKV, Header.NONE, TskvSplitter::new), text(TSV, TskvWriter::new));
        add(
                "LineAsString",
                new TextReader(TextSyntax.LINES, Header.NONE, (format, input, columns) -> new LineSplitter(input)),
                WRITERS.get("TSVRaw"));
        addJson();
        add("Vertical", null, text(PLAIN, VerticalWriter::new));
        add("Markdown MD", null, text(PLAIN, MarkdownWriter::new));
        add("Null", null, text(PLAIN, out -> ResultSink.NONE));
        addPretty("Pretty", PrettyTable.Style.RULED);
        addPretty("PrettyCompact", PrettyTable.Style.COMPACT);
        addPretty("PrettySpace", PrettyTable.Style.SPACED);
    }

    private Formats() {}

    /** Adds the formats that also come with header rows. */
    private static void addWith(Header header) {
        String csv = "text/csv; charset=UTF-8; header=" + (header == Header.NONE ? "absent" : "present");
        add(
                header.names("CSV .csv"),
                new TextReader(TextSyntax.CSV, header, CsvSplitter::open),
                text(csv, out -> new CsvWriter(out, header)));
        add(
                header.names("TabSeparated TSV .tsv .tab"),
                new TextReader(TextSyntax.TSV, header, TabSplitter::open),
                text(TSV, out -> DelimitedWriter.tabSeparated(out, header, false)));
        add(
                header.names("TabSeparatedRaw TSVRaw Raw"),
                new TextReader(TextSyntax.TSV_RAW, header, TabSplitter::open),
                text(TSV, out -> DelimitedWriter.tabSeparated(out, header, true)));
        add(
                header.names("JSONCompactEachRow"),
                new TextReader(TextSyntax.JSON_ARRAYS, header, JsonSplitter::new),
                text(PLAIN, out -> DelimitedWriter.jsonArrays(out, header, JsonPrinters.typed(out))));
        add(
                header.names("JSONCompactStringsEachRow"),
                new TextReader(TextSyntax.JSON_STRING_ARRAYS, header, JsonSplitter::new),
                text(PLAIN, out -> DelimitedWriter.jsonArrays(out, header, JsonPrinters.strings(out))));
        add(
                header.names("RowBinary .bin"),
                new BinaryReader(new RowBinaryTable.Layout(header, false)),
                binary((out, settings) -> new RowBinaryWriter(out, header)));
    }

    private static void addJson() {
        add(
                "JSONEachRow JSONLines NDJSON JSONL .json .jsonl .ndjson",
                json(JsonSplitter::new),
                rows(JSON_LINES, JsonPrinters::typed, Style.LINES));
        add(
                "JSONStringsEachRow",
                new TextReader(TextSyntax.JSON_STRING_OBJECTS, Header.NONE, JsonSplitter::new),
                rows(JSON_LINES, JsonPrinters::strings, Style.LINES));
        add("JSONAsString", new TextReader(TextSyntax.JSON_TEXTS, Header.NONE, JsonSplitter::new), null);
        add("JSONAsObject", new TextReader(TextSyntax.JSON_WHOLE, Header.NONE, JsonSplitter::new), null);
        add("JSON", json(Shape.DOCUMENT), document(JsonPrinters::typed, false));
        add("JSONCompact", json(Shape.COMPACT_DOCUMENT), document(JsonPrinters::typed, true));
        add("JSONStrings", null, document(JsonPrinters::strings, false));
        add("JSONCompactStrings", null, document(JsonPrinters::strings, true));
        add("JSONColumns", json(Shape.COLUMNS), columns(JsonColumnsWriter.Style.OBJECT));
        add("JSONCompactColumns", json(Shape.COMPACT_COLUMNS), columns(JsonColumnsWriter.Style.ARRAY));
        add("JSONColumnsWithMetadata", json(Shape.COLUMNS_DOCUMENT), columns(JsonColumnsWriter.Style.DOCUMENT));
        add("JSONObjectEachRow", json(Shape.NAMED_ROWS), rows(JSON, JsonPrinters::typed, Style.NUMBERED));
        add(EVENT_STREAM, null, rows("text/event-stream; charset=UTF-8", JsonPrinters::typed, Style.SERVER_SENT));
        add("JSONEachRowWithProgress", null, rows(JSON, JsonPrinters::typed, Style.OBJECT_EVENTS));
        add("JSONStringsEachRowWithProgress", null, rows(JSON, JsonPrinters::strings, Style.OBJECT_EVENTS));
        add("JSONCompactEachRowWithProgress", null, rows(JSON, JsonPrinters::typed, Style.ARRAY_EVENTS));
        add("JSONCompactStringsEachRowWithProgress", null, rows(JSON, JsonPrinters::strings, Style.ARRAY_EVENTS));
        add(
                "PrettyJSONEachRow PrettyJSONLines PrettyNDJSON",
                null,
                rows(JSON_LINES, JsonPrinters::typed, Style.INDENTED));
    }

    private static InputFormat json(RowSplitter.Factory splitter) {
        return new TextReader(TextSyntax.JSON_OBJECTS, Header.NONE, splitter);
    }

    private static OutputFormat document(Function<TextOutput, JsonPrinters> values, boolean compact) {
        return text(JSON, out -> new JsonDocumentWriter(out, values.apply(out), compact));
    }

    private static OutputFormat columns(JsonColumnsWriter.Style style) {
        return text(JSON, out -> new JsonColumnsWriter(out, style));
    }

    private static OutputFormat rows(String contentType, Function<TextOutput, JsonPrinters> values, Style style) {
        return text(contentType, out -> new JsonRowsWriter(out, values.apply(out), style));
    }

    /** A table has no colors and is always one block, so the names that ask for that mean the same. */
    private static void addPretty(String name, PrettyTable.Style style) {
        for (String ending : List.of("", "NoEscapes", "MonoBlock", "NoEscapesMonoBlock")) {
            add(name + ending, null, text(PLAIN, out -> new PrettyWriter(out, style)));
        }
    }

    /** The names have spaces between them. One that starts with a dot is an extension of files. */
    private static void add(String names, @Nullable InputFormat reader, @Nullable OutputFormat writer) {
        String[] all = names.split(" ", -1);
        for (String name : all) {
            if (name.startsWith(".")) {
                BY_EXTENSION.put(name.substring(1), all[0]);
            } else {
                READERS.compute(name, (key, none) -> reader);
                WRITERS.compute(name, (key, none) -> writer);
            }
        }
    }

    public static InputFormat reader(String name) {
        InputFormat format = READERS.get(name);
        if (format == null) {
            throw new QueryException(
                    UNKNOWN_FORMAT,
                    WRITERS.containsKey(name)
                            ? "Format " + name + " is only for output"
                            : "Unknown input format " + name);
        }
        return format;
    }

    /** The named format, or for {@code auto} the one that the files' extensions tell. */
    static InputFormat reader(String name, List<Source> sources) {
        if (!DataRequest.isAuto(name)) {
            return reader(name);
        }
        Set<String> formats = sources.stream()
                .map(source -> ofFile(source.name())
                        .orElseThrow(() -> new QueryException(
                                BAD_ARGUMENTS,
                                source.title() + " has no extension that tells its format. Name the format")))
                .collect(Collectors.toCollection(TreeSet::new));
        if (formats.size() > 1) {
            throw new QueryException(
                    BAD_ARGUMENTS, "The pattern matches files of several formats: " + String.join(", ", formats));
        }
        return reader(formats.iterator().next());
    }

    public static boolean exists(String name) {
        return READERS.containsKey(name) || WRITERS.containsKey(name);
    }

    /** Fails with UNKNOWN_FORMAT unless there is such an output format. */
    public static OutputFormat output(String name) {
        OutputFormat format = WRITERS.get(name);
        if (format == null) {
            throw new QueryException(UNKNOWN_FORMAT, "Unknown output format " + name);
        }
        return format;
    }

    /** The sink writes nothing before {@code start}. In {@code finish} it flushes the stream and leaves it open. */
    public static ResultSink writer(String name, OutputStream out, Settings settings) {
        return output(name).writer().apply(out, settings);
    }

    /** The format that a file's extension stands for. */
    public static Optional<String> ofFile(String name) {
        return Optional.ofNullable(BY_EXTENSION.get(Compression.formatExtension(name)));
    }

    /** In the order of their names. */
    public static List<Description> all() {
        return Stream.concat(READERS.keySet().stream(), WRITERS.keySet().stream())
                .distinct()
                .sorted()
                .map(name -> new Description(name, READERS.containsKey(name), WRITERS.containsKey(name)))
                .toList();
    }
}
