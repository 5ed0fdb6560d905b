package dev.freshet.server.http;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.context.Server;
import java.io.IOException;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** ClickHouse's own JDBC driver, with its defaults unless a test says otherwise. */
class JdbcDriverTest {
    /** A value as Java gives it, and as SQL prints it. */
    private record Sample(String type, Object value, String text) {}

    @AutoClose
    private static final TestServer SERVER = new TestServer();

    private static List<Sample> samples() throws IOException {
        BigInteger big = BigInteger.TWO;
        return List.of(
                plain("Int8", Byte.MIN_VALUE),
                plain("Int16", Short.MIN_VALUE),
                plain("Int32", Integer.MIN_VALUE),
                plain("Int64", Long.MIN_VALUE),
                plain("Int128", big.pow(127).negate()),
                plain("UInt8", (short) 255),
                plain("UInt16", 65_535),
                plain("UInt32", 4_294_967_295L),
                plain("UInt64", big.pow(64).subtract(BigInteger.ONE)),
                plain("UInt128", big.pow(128).subtract(BigInteger.ONE)),
                plain("Float32", 0.1f),
                plain("Float64", -0.1),
                plain("Decimal(9, 2)", new BigDecimal("-1234567.89")),
                plain("Decimal(18, 9)", new BigDecimal("123456789.123456789")),
                plain("Decimal(38, 10)", new BigDecimal("1234567890123456789012345678.0123456789")),
                plain("Bool", true),
                new Sample("String", "it's \\ é\t?", "it\\'s \\\\ é\\t?"),
                plain("FixedString(3)", "abc"),
                plain("Date", LocalDate.of(2149, 6, 6)),
                plain("Date32", LocalDate.of(1900, 1, 1)),
                new Sample("DateTime", OffsetDateTime.parse("2024-02-29T23:59:58Z"), "2024-02-29 23:59:58"),
                new Sample(
                        "DateTime('Asia/Tokyo')",
                        OffsetDateTime.parse("2024-02-29T23:59:58+09:00"),
                        "2024-02-29 23:59:58"),
                new Sample(
                        "DateTime64(6)",
                        OffsetDateTime.parse("2024-02-29T23:59:58.123456Z"),
                        "2024-02-29 23:59:58.123456"),
                plain("UUID", UUID.fromString("61f0c404-5cb3-11e7-907b-a6006ad3dba0")),
                new Sample("IPv4", InetAddress.getByAddress(new byte[] {127, 0, 0, 9}), "127.0.0.9"),
                plain("Enum8('a' = -1, 'b' = 2)", "b"),
                plain("Enum16('a' = -1, 'b' = 2000)", "b"),
                plain("LowCardinality(String)", "low"),
                plain("LowCardinality(Nullable(String))", "low"),
                new Sample("Nullable(Int32)", null, "\\N"),
                plain("SimpleAggregateFunction(max, Int32)", 5),
                new Sample("Array(Nullable(String))", Arrays.asList("x'", null), "['x\\'',NULL]"),
                new Sample("Array(Array(Int32))", List.of(List.of(1, 2), List.of()), "[[1,2],[]]"),
                new Sample("Map(String, Int32)", Map.of("k", 1), "{'k':1}"));
    }

    private static Sample plain(String type, Object value) {
        return new Sample(type, value, value.toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "compress=false",
                "decompress=true",
                "beta.row_binary_for_simple_insert=true&decompress=true",
                "client.use_http_compression=true&decompress=true"
            })
    void everyTypeGoesInByBatchAndComesBack(String options) throws Exception {
        List<Sample> samples = samples();
        try (Connection connection = connect(options);
                Statement statement = connection.createStatement()) {
            statement.execute(IntStream.range(0, samples.size())
                    .mapToObj(i -> "c" + i + " " + samples.get(i).type())
                    .collect(joining(", ", "CREATE OR REPLACE TABLE every (", ") ENGINE = MergeTree ORDER BY c0")));
            try (PreparedStatement insert = connection.prepareStatement(
                    "INSERT INTO every VALUES (?" + ", ?".repeat(samples.size() - 1) + ")")) {
                for (int row = 0; row < 2; row++) {
                    for (int i = 0; i < samples.size(); i++) {
                        insert.setObject(i + 1, samples.get(i).value());
                    }
                    insert.addBatch();
                }
                assertThat(insert.executeBatch()).hasSize(2);
            }

            String stored = samples.stream().map(Sample::text).collect(joining("\t"));
            assertThat(SERVER.sql("SELECT * FROM every").lines()).containsExactly(stored, stored);
            try (ResultSet rows = statement.executeQuery("SELECT * FROM every")) {
                assertThat(rows.next()).isTrue();
                for (int i = 0; i < samples.size(); i++) {
                    Sample sample = samples.get(i);
                    assertThat(rows.getMetaData().getColumnTypeName(i + 1)).isEqualTo(sample.type());
                    assertThat(read(rows, i + 1, sample.value()))
                            .as(sample.type())
                            .isEqualTo(sample.value());
                }
            }
        }
    }

    @Test
    void tuplesNestedColumnsAndStatesWork() throws SQLException {
        try (Connection connection = connect("");
                Statement statement = connection.createStatement()) {
            statement.execute(
                    "CREATE TABLE composite (t Tuple(n Int32, s String), g Nested(k Int32), u AggregateFunction(uniq, Int32)) ORDER BY ()");
            try (PreparedStatement insert =
                    connection.prepareStatement("INSERT INTO composite SELECT ?, ?, uniqState(toInt32(?))")) {
                insert.setObject(1, connection.createStruct("Tuple(Int32, String)", new Object[] {1, "a"}));
                insert.setArray(2, connection.createArrayOf("Int32", new Object[] {2, 3}));
                insert.setInt(3, 4);
                assertThat(insert.executeUpdate()).isEqualTo(1);
            }

            try (ResultSet rows = statement.executeQuery("SELECT any(t), any(g.k), uniqMerge(u) FROM composite")) {
                assertThat(rows.next()).isTrue();
                assertThat(List.of(lists(rows.getObject(1)), lists(rows.getObject(2)), rows.getInt(3)))
                        .containsExactly(List.of(1, "a"), List.of(2, 3), 1);
            }
        }
    }

    @Test
    void everyKindOfViewIsCreatedAndRead() throws SQLException {
        try (Connection connection = connect("");
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE sales (shop String, price UInt32) ENGINE = MergeTree ORDER BY shop");
            Map<String, String> kinds = Map.of(
                    "managed",
                    "",
                    "triggered",
                    "ENGINE = SummingMergeTree ORDER BY shop",
                    "refreshable",
                    "REFRESH EVERY 1 DAY ENGINE = Memory");
            for (Map.Entry<String, String> kind : kinds.entrySet()) {
                statement.execute(
                        "CREATE MATERIALIZED VIEW %s %s AS SELECT shop, sum(price) AS total FROM sales GROUP BY shop"
                                .formatted(kind.getKey(), kind.getValue()));
            }
            assertThat(statement.executeUpdate("INSERT INTO sales VALUES ('a', 1), ('a', 2)"))
                    .isEqualTo(2);
            statement.execute("REFRESH MATERIALIZED VIEW refreshable");

            for (String view : kinds.keySet()) {
                assertThat(rows(statement.executeQuery("SELECT * FROM " + view), "shop", "total"))
                        .as(view)
                        .containsExactly("a 3");
            }
            assertThat(rows(statement.executeQuery("CHECK VIEW managed"), "ok")).containsExactly("1");
            assertThat(rows(connection.getMetaData().getTables(null, "default", "managed", null), "TABLE_TYPE"))
                    .containsExactly("MATERIALIZED VIEW");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "jdbc_metadata_use_show_statements=false"})
    void metadataDescribesTheDatabase(String options) throws SQLException {
        SERVER.sql(
                "CREATE DATABASE IF NOT EXISTS shop; CREATE OR REPLACE TABLE shop.items (id UInt32, day Date, price Nullable(Decimal(9, 2))) ORDER BY (id, day)");
        try (Connection connection = connect(options);
                PreparedStatement query = connection.prepareStatement("SELECT price FROM shop.items WHERE id = ?")) {
            DatabaseMetaData metadata = connection.getMetaData();

            assertThat(connection.isValid(60)).isTrue();
            assertThat(metadata.getDatabaseProductVersion()).isEqualTo(Server.VERSION);
            assertThat(rows(metadata.getSchemas(), "TABLE_SCHEM")).contains("default", "shop", "system");
            assertThat(rows(metadata.getTables(null, "shop", "%", null), "TABLE_NAME", "TABLE_TYPE"))
                    .containsExactly("items TABLE");
            assertThat(rows(metadata.getColumns(null, "shop", "items", "%"), "COLUMN_NAME", "DATA_TYPE", "IS_NULLABLE"))
                    .containsExactly(
                            "id " + Types.BIGINT + " NO",
                            "day " + Types.DATE + " NO",
                            "price " + Types.DECIMAL + " YES");
            assertThat(rows(metadata.getPrimaryKeys(null, "shop", "items"), "COLUMN_NAME", "KEY_SEQ"))
                    .containsExactly("day 2", "id 1");
            assertThat(rows(metadata.getTypeInfo(), "TYPE_NAME")).contains("Array", "Int64");
            assertThat(rows(metadata.getFunctions(null, null, "uniq%"), "FUNCTION_NAME"))
                    .contains("uniq", "uniqExact");
            assertThat(query.getMetaData().getColumnTypeName(1)).isEqualTo("Nullable(Decimal(9, 2))");
        }
    }

    @Test
    void everyMetadataQueryRuns() throws Exception {
        try (Connection connection = connect("")) {
            for (Method method : DatabaseMetaData.class.getMethods()) {
                if (method.getReturnType() == ResultSet.class) {
                    Map<Class<?>, Object> blanks = Map.of(String.class, "%", int.class, 0, boolean.class, false);
                    Object[] arguments = Stream.of(method.getParameterTypes())
                            .map(blanks::get)
                            .toArray();
                    try (ResultSet rows = (ResultSet) method.invoke(connection.getMetaData(), arguments)) {
                        assertThat(rows.getMetaData().getColumnCount())
                                .as(method.getName())
                                .isPositive();
                    }
                }
            }
        }
    }

    @Test
    void errorsAndCancellationReachTheCaller() throws SQLException {
        try (Connection connection = connect("");
                Statement statement = connection.createStatement()) {
            assertThatThrownBy(() -> statement.executeQuery("SELECT * FROM missing"))
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            failure -> assertThat(failure.getErrorCode()).isEqualTo(60));

            ResultSet begun = statement.executeQuery(TestServer.FAILS_LATE);
            assertThatThrownBy(() -> readCounting(begun)).isInstanceOf(SQLException.class);

            CompletableFuture<Void> running = CompletableFuture.runAsync(
                    () -> assertThatThrownBy(() -> statement.executeQuery(TestServer.ENDLESS))
                            .hasMessageContaining("QUERY_WAS_CANCELLED"));
            SERVER.awaitEndless();
            statement.cancel();
            running.join();
        }
    }

    /** Fails on a row that the query did not produce. */
    private static void readCounting(ResultSet rows) throws SQLException {
        try (rows) {
            for (long expected = 0; rows.next(); expected++) {
                assertThat(rows.getLong(1)).isEqualTo(expected);
            }
        }
    }

    private static Connection connect(String options) throws SQLException {
        return DriverManager.getConnection("jdbc:clickhouse:" + SERVER.uri() + "default?" + options, "default", "");
    }

    private static Object read(ResultSet rows, int column, Object like) throws SQLException {
        return like instanceof LocalDate || like instanceof OffsetDateTime
                ? rows.getObject(column, like.getClass())
                : lists(rows.getObject(column));
    }

    private static Object lists(Object value) throws SQLException {
        if (value instanceof Array array) {
            return lists(array.getArray());
        }
        if (value instanceof Object[] elements) {
            List<Object> list = new ArrayList<>();
            for (Object element : elements) {
                list.add(lists(element));
            }
            return list;
        }
        return value;
    }

    private static List<String> rows(ResultSet rows, String... columns) throws SQLException {
        try (rows) {
            List<String> lines = new ArrayList<>();
            while (rows.next()) {
                StringJoiner line = new StringJoiner(" ");
                for (String column : columns) {
                    line.add(rows.getString(column));
                }
                lines.add(line.toString());
            }
            return lines;
        }
    }
}
