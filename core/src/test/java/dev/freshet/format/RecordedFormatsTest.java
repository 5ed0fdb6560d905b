package dev.freshet.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** Compares with ClickHouse's own bytes, which tools/record-formats.js records. */
class RecordedFormatsTest extends FormatTestBase {
    private record Recording(String name, String format, String sql, boolean binary, String output) {
        byte[] bytes() {
            return binary ? HexFormat.of().parseHex(output) : output.getBytes(UTF_8);
        }
    }

    private final List<Recording> recordings = new ArrayList<>();
    private final List<String> columns = new ArrayList<>();

    @BeforeEach
    void load() throws IOException {
        ObjectMapper json = new ObjectMapper();
        JsonNode given = json.readTree(resource("cases.json"));
        JsonNode sample = given.get("sample");
        sample.forEach(column -> columns.add(column.get("column").asText()));
        session.execute("DROP TABLE IF EXISTS sample");
        session.execute("CREATE TABLE sample (" + String.join(", ", columns) + ") ORDER BY tuple()");
        session.execute(IntStream.range(0, sample.get(0).get("values").size())
                .mapToObj(row -> sample.valueStream()
                        .map(column -> column.get("values").get(row).asText())
                        .collect(joining(", ", "(", ")")))
                .collect(joining(", ", "INSERT INTO sample VALUES ", "")));
        Map<String, String> queries = new HashMap<>();
        for (JsonNode each : given.get("cases")) {
            queries.put(
                    each.get("name").asText(),
                    each.get("query").asText() + " SETTINGS output_format_write_statistics = 0"
                            + each.get("settings")
                                    .propertyStream()
                                    .map(setting -> ", %s = '%s'"
                                            .formatted(
                                                    setting.getKey(),
                                                    setting.getValue().asText()))
                                    .collect(joining()));
        }
        for (String text : resource("recorded.jsonl").lines().toList()) {
            JsonNode line = json.readTree(text);
            String name = line.get("name").asText();
            recordings.add(new Recording(
                    name,
                    line.get("format").asText(),
                    requireNonNull(queries.get(name)),
                    line.has("hex"),
                    line.get(line.has("hex") ? "hex" : "text").asText()));
        }
    }

    @TestFactory
    Stream<DynamicTest> outputIsClickHouses() {
        return each(recordings.stream(), recording -> {
            byte[] bytes = output(recording.sql() + " FORMAT " + recording.format());
            assertThat(recording.binary() ? HexFormat.of().formatHex(bytes) : new String(bytes, UTF_8))
                    .isEqualTo(recording.output());
        });
    }

    @TestFactory
    Stream<DynamicTest> clickHousesOutputIsReadBack() {
        return each(readable("every type"), recording -> {
            table(String.join(", ", columns));
            assertThat(insert("FORMAT " + recording.format(), recording.bytes()))
                    .isEqualTo(query("SELECT * FROM sample ORDER BY id"));
        });
    }

    @TestFactory
    Stream<DynamicTest> anEmptyResultInsertsNothing() {
        return each(readable("no rows"), recording -> {
            table("id UInt8, lc LowCardinality(String)");
            assertThat(insert("FORMAT " + recording.format(), recording.bytes()))
                    .isEmpty();
            assertThat(insert("FORMAT " + recording.format(), "")).isEmpty();
        });
    }

    @TestFactory
    Stream<DynamicTest> aFileThatDeclaresItsTypesNeedsNoStructure() {
        Set<String> declaring = Set.of("Native", "RowBinaryWithNamesAndTypes", "JSONCompact");
        Stream<Recording> files =
                Stream.of("every type", "unstorable types", "wide dictionary").flatMap(this::readable);
        return each(files.filter(recording -> declaring.contains(recording.format())), recording -> {
            Files.write(folder.resolve("recorded"), recording.bytes());
            // Native drops a DateTime's zone, which does not show in RowBinary.
            assertThat(output("SELECT * FROM file('recorded', " + recording.format() + ") FORMAT RowBinary"))
                    .isEqualTo(output(recording.sql() + " FORMAT RowBinary"));
        });
    }

    private Stream<Recording> readable(String name) {
        List<String> inputs = Formats.all().stream()
                .filter(Formats.Description::isInput)
                .map(Formats.Description::name)
                .toList();
        return recordings.stream()
                .filter(recording -> recording.name().equals(name)
                        && inputs.contains(recording.format())
                        && !recording.format().equals("LineAsString"));
    }

    private static Stream<DynamicTest> each(Stream<Recording> chosen, ThrowingConsumer<Recording> test) {
        return DynamicTest.stream(chosen, recording -> recording.name() + " in " + recording.format(), test);
    }

    private static String resource(String name) throws IOException {
        try (InputStream stream =
                requireNonNull(RecordedFormatsTest.class.getResourceAsStream("/data-formats/" + name))) {
            return new String(stream.readAllBytes(), UTF_8);
        }
    }
}
