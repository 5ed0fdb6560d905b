package dev.freshet.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.collect.Lists;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.format.read.message.MessageRows;
import dev.freshet.plan.Plan;
import dev.freshet.sql.parser.Parser;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessageRowsTest {
    private static final String COLUMNS = """
            n UInt8, big Int64, s String, o Nullable(String), f Float32, d Decimal(9, 2), day Date, at DateTime64(3, 'Asia/Tokyo'),
            b Bool, e Enum8('x' = 1, 'y' = 2), c FixedString(3), u UUID, ip IPv4, l LowCardinality(Nullable(String)),
            a Array(Nullable(String)), m Map(String, UInt8), t Tuple(k UInt8, v String)""";
    private static final List<Field> FIELDS = ((Type.Tuple) Parser.type("Tuple(" + COLUMNS + ")")).namedFields();
    private static final Settings SETTINGS = QuerySettings.GROUP.of(Map.of(
            "input_format_csv_detect_header",
            "0",
            "input_format_tsv_detect_header",
            "0",
            "input_format_skip_blank_rows",
            "0",
            "format_csv_delimiter",
            ","));
    private static final String ROWS = """
            (255, -9223372036854775808, 'a "b",\\tc\\n''é', NULL, 0.1, -12.5, '2024-02-29', '2024-01-02 03:04:05.678', true, 'y', 'ab',
                '61f0c404-5cb3-11e7-907b-a6006ad3dba0', '10.0.0.1', 'low', ['p', NULL, '"'], {'k': 1}, (7, 'w')),
            (0, 7, '', 'o', -1e30, 0, '1970-01-01', '1999-12-31 23:59:59', false, 'x', 'abc',
                '00000000-0000-0000-0000-000000000000', '0.0.0.0', NULL, [], {}, (0, ''))""";

    @TempDir
    static Path folder;

    private static Freshet source;
    private static Session session;
    private static Store store;

    @BeforeAll
    static void open() {
        // One copy of the rows is printed as messages, and the other is read as the engine stores it.
        try (Freshet copy = Freshet.open(folder.resolve("copy"));
                Session filling = copy.session()) {
            fill(filling);
        }
        store = new Store(folder.resolve("copy"), 1L << 30, 0, Clock.systemUTC(), transaction -> {});
        source = Freshet.open(folder.resolve("source"));
        session = source.session();
        fill(session);
    }

    private static void fill(Session into) {
        into.execute("CREATE TABLE t (" + COLUMNS + ") ENGINE = Memory");
        into.execute("INSERT INTO t VALUES " + ROWS);
    }

    @AfterAll
    static void close() {
        session.close();
        source.close();
        store.close();
    }

    private static MessageRows newRows(String format, List<Field> columns) {
        return new MessageRows(
                format,
                SETTINGS,
                columns,
                List.of(new Field("message", Types.INT64)),
                folder.resolve(UUID.randomUUID().toString()),
                new Cancellation());
    }

    private static List<List<Object>> read(MessageRows rows) {
        return read(rows.finish());
    }

    private static List<List<Object>> read(Plan plan) {
        try (Snapshot snapshot = store.read(new Cancellation())) {
            return snapshot.transaction().rows(plan);
        }
    }

    /** Mutated messages stand between two sound ones. Each is taken or refused, and none reaches its neighbours. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "CSV",
                "CSVWithNames",
                "TSV",
                "TSVWithNamesAndTypes",
                "TSKV",
                "JSONEachRow",
                "JSONStringsEachRow",
                "JSONCompactEachRow",
                "JSON",
                "JSONCompact",
                "JSONColumns",
                "JSONObjectEachRow",
                "Values",
                "RowBinary",
                "RowBinaryWithNamesAndTypes"
            })
    void damageStaysInItsMessage(String format) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        session.request("SELECT * FROM t ORDER BY n DESC FORMAT " + format).writeTo(out);
        byte[] sound = out.toByteArray();
        Random random = new Random(1);
        byte[] marks = "\"'\\,\t\n[]{}():-09e \0".getBytes(UTF_8);
        Set<Object> refused = new HashSet<>();
        try (MessageRows rows = newRows(format, FIELDS)) {
            assertThat(rows.add(sound, List.of("0"))).isEmpty();
            for (long i = 1; i <= 500; i++) {
                byte[] damaged = Arrays.copyOf(sound, i % 4 == 0 ? 1 + random.nextInt(sound.length) : sound.length);
                damaged[random.nextInt(damaged.length)] =
                        i % 3 == 0 ? (byte) random.nextInt(256) : marks[random.nextInt(marks.length)];
                if (rows.add(damaged, List.of("" + i)).isPresent()) {
                    refused.add(i);
                }
            }
            assertThat(rows.add(sound, List.of("0"))).isEmpty();

            List<List<Object>> read = read(rows);

            List<List<Object>> expected = read(
                            store.state().schema().tables().get(0).scan())
                    .stream()
                    .map(row -> Lists.<Object>concat(row.subList(0, FIELDS.size()), List.of(0L)))
                    .toList();
            assertThat(read).hasSize((int) rows.size());
            assertThat(read.subList(0, 2)).isEqualTo(expected);
            assertThat(read.subList(read.size() - 2, read.size())).isEqualTo(expected);
            assertThat(refused).isNotEmpty();
            assertThat(read).noneMatch(row -> refused.contains(row.get(FIELDS.size())));
        }
    }

    @Test
    void nothingIsGuessedOfAMessage() {
        List<Field> columns = List.of(new Field("a", Types.STRING), new Field("b", Types.STRING));
        try (MessageRows rows = newRows("CSV", columns)) {
            assertThat(rows.add("a,b".getBytes(UTF_8), List.of("1"))).isEmpty();
            assertThat(rows.add(",".getBytes(UTF_8), List.of("2"))).isEmpty();
            assertThat(rows.add("x;y".getBytes(UTF_8), List.of("3"))).isPresent();

            assertThat(read(rows)).containsExactly(List.of("a", "b", 1L), List.of("", "", 2L));
        }
    }

    @Test
    void aNumberThatDoesNotFitBreaksItsMessage() {
        try (MessageRows rows = newRows("TSV", List.of(new Field("n", Types.UINT8)))) {
            assertThat(rows.add("1\n256".getBytes(UTF_8), List.of("1")).orElseThrow())
                    .hasMessageContaining("At line 2, column `n`");
            assertThat(rows.add("07".getBytes(UTF_8), List.of("2"))).isEmpty();

            assertThat(read(rows)).containsExactly(List.of(7L, 2L));
        }
    }
}
