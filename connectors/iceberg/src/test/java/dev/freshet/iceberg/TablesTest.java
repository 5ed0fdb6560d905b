package dev.freshet.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.storage.folder.Folders;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.FloatType;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.junit.jupiter.api.Test;

/** Creating, reading and writing Iceberg tables on local disk. */
class TablesTest extends LakeFixture {
    private static final String ALLOW = "SET allow_insert_into_iceberg = 1;";

    @Test
    void everyTypeComesBackAsItWent() {
        execute(ALLOW + """
                CREATE TABLE t (b Bool, u8 UInt8, u32 UInt32, i Int64, f Float32, g Nullable(Float64), d Decimal(10, 2), wide Decimal(30, 4), day Date,
                    at DateTime, utc DateTime64(3, 'UTC'), `it's "a" $1?` LowCardinality(String), e Enum8('x' = 1), id UUID, list Array(Nullable(Int32)),
                    map Map(String, Array(Bool)), pair Tuple(`a b` Int32, at DateTime('UTC'))) ENGINE = IcebergLocal('t', 'Parquet');
                INSERT INTO t VALUES (true, 255, 4294967295, -1, 1.5, nan, 19.99, -0.0001, '2026-01-02', '2026-01-02 03:04:05', '2026-01-02 03:04:05.678',
                    'é''\\0', 'x', '00112233-4455-6677-8899-aabbccddeeff', [1, NULL], {'k': [true]}, (7, '2026-01-02 03:04:05'));
                INSERT INTO t (i) VALUES (2)""");
        restart();

        List<String> expected = List.of(
                "true\t255\t4294967295\t-1\t1.5\tnan\t19.99\t-0.0001\t2026-01-02\t2026-01-02 03:04:05.000000\t2026-01-02 03:04:05.678000\té\\'\\0\tx"
                        + "\t00112233-4455-6677-8899-aabbccddeeff\t[1,NULL]\t{'k':[true]}\t(7,'2026-01-02 03:04:05.000000')",
                "false\t0\t0\t2\t0\t\\N\t0\t0\t1970-01-01\t1970-01-01 00:00:00.000000\t1970-01-01 00:00:00.000000\t\t"
                        + "\t00000000-0000-0000-0000-000000000000\t[]\t{}\t(0,'1970-01-01 00:00:00.000000')");
        assertThat(rows("SELECT * FROM t ORDER BY i")).isEqualTo(expected);
        assertThat(rows("SELECT * FROM icebergLocal('t') ORDER BY i")).isEqualTo(expected);
        assertThat(rows("SELECT toTypeName(u32), toTypeName(day), toTypeName(utc) FROM t LIMIT 1"))
                .containsExactly("Int64\tDate32\tDateTime64(6, \\'UTC\\')");
    }

    @Test
    void aTableIsCreatedOrAttached() {
        execute(
                ALLOW
                        + "CREATE TABLE t ENGINE = IcebergLocal(concat('a/', 't')) AS SELECT number AS n FROM numbers(3); DROP TABLE t");
        execute(
                "CREATE TABLE bare ENGINE = IcebergLocal('a/t'); CREATE TABLE same (n UInt64) ENGINE = IcebergLocal('a/t', Parquet)");

        assertThat(rows("SELECT sum(n) FROM bare JOIN same USING n")).containsExactly("3");
        assertThat(failure("CREATE TABLE other (m String) ENGINE = IcebergLocal('a/t')"))
                .contains("with other columns: n Int64", "TABLE_ALREADY_EXISTS");
        assertThat(failure("CREATE TABLE again ENGINE = IcebergLocal('a/t') AS SELECT toInt64(1) AS n"))
                .contains("needs a new table");
        assertThat(failure("CREATE TABLE none ENGINE = IcebergLocal('nothing')"))
                .contains("Cannot find the Iceberg table 'nothing'");
    }

    @Test
    void whatItCannotDoIsRefusedByName() {
        execute(
                "CREATE TABLE t (n Int64) ENGINE = IcebergLocal('t'); CREATE TABLE own (n Int64) ORDER BY n; CREATE STREAM s ON TABLE own");

        assertThat(failure("INSERT INTO t VALUES (1)")).contains("allow_insert_into_iceberg", "Code: 344");
        execute(ALLOW);
        Stream.of(
                        "TRUNCATE TABLE t",
                        "DELETE FROM t WHERE n = 1",
                        "ALTER TABLE t ADD COLUMN m Int8",
                        "OPTIMIZE TABLE t",
                        "CREATE STREAM x ON TABLE t",
                        "CREATE TABLE u AS t")
                .forEach(statement -> assertThat(failure(statement)).contains("IcebergLocal"));
        assertThat(failure("CREATE MATERIALIZED VIEW v TO t AS SELECT n FROM own"))
                .contains("no transaction spans two systems");
        assertThat(failure("CREATE MATERIALIZED VIEW v TO own AS SELECT n FROM t"))
                .contains("no transaction spans two systems");
        assertThat(failure("CREATE MATERIALIZED VIEW v AS SELECT count() FROM icebergLocal('t')"))
                .contains("ENGINE = IcebergLocal");
        assertThat(failure("INSERT INTO t SELECT n FROM s")).contains("consume a stream");
        assertThat(failure("CREATE TABLE u (n Int128) ENGINE = IcebergLocal('u')"))
                .contains("no type for Int128");
        assertThat(failure("CREATE TABLE u (n Int8 DEFAULT 1) ENGINE = IcebergLocal('u')"))
                .contains("DEFAULT");
        assertThat(failure("CREATE TABLE u (n Int8) ENGINE = IcebergLocal('u', 'ORC')"))
                .contains("format ORC");
        assertThat(failure("CREATE TABLE u (n Int8) ENGINE = IcebergLocal('u') PARTITION BY n % 2"))
                .contains("cannot partition by n % 2");
        assertThat(lake("u")).doesNotExist();
    }

    @Test
    void aFailedInsertLeavesNothing() {
        execute(ALLOW + "CREATE TABLE t (n Int64) ENGINE = IcebergLocal('t')");

        assertThat(failure("INSERT INTO t SELECT intDiv(1, number - 5) FROM numbers(10)"))
                .contains("ILLEGAL_DIVISION");
        execute("INSERT INTO t SELECT 1 WHERE 0");

        assertThat(rows("SELECT count() FROM system.iceberg_history")).containsExactly("0");
        assertThat(lake("t/data")).doesNotExist();
    }

    @Test
    void pathsStayInsideTheFolderAndNeedTheGrant() {
        OtherEngine outside = new OtherEngine(folder.resolve("outside")).create(2);
        OtherEngine inside = new OtherEngine(lake("t")).create(2);
        inside.table()
                .newAppend()
                .appendFile(inside.describe(outside.parquet("SELECT 1::BIGINT AS id, 1 AS k", "id: 1, k: 2"), 1)
                        .build())
                .commit();

        assertThat(failure("SELECT * FROM icebergLocal('../outside')")).contains("outside the user_files folder");
        assertThat(failure("SELECT * FROM icebergLocal('t')")).contains("outside the user_files folder");

        execute("CREATE USER u; GRANT CREATE TABLE, SELECT ON *.* TO u");
        session = freshet.session(freshet.login("u", "", InetAddress.getLoopbackAddress()));
        assertThat(failure("SELECT * FROM icebergLocal('t')")).contains("FILE", "ACCESS_DENIED");
        assertThat(failure("CREATE TABLE t ENGINE = IcebergS3('no url')")).contains("S3", "ACCESS_DENIED");
        assertThat(failure("CREATE TABLE t ENGINE = IcebergREST('no url', 'a.b')"))
                .contains("URL", "ACCESS_DENIED");
    }

    @Test
    void aCopiedTableReadsItsOwnFiles() throws IOException {
        execute(ALLOW + "CREATE TABLE t ENGINE = IcebergLocal('t') AS SELECT toInt32(7) AS n");
        Files.move(lake("t"), lake("moved"));
        execute("CREATE TABLE moved ENGINE = IcebergLocal('moved')");

        assertThat(rows("SELECT * FROM moved")).containsExactly("7");
        assertThat(failure("INSERT INTO moved VALUES (1)")).contains("can only be read");
        assertThat(failure("SELECT * FROM t")).contains("Cannot find");
    }

    @Test
    void filesThatCannotMatchAreNeverOpened() throws IOException {
        execute(ALLOW + """
                CREATE TABLE t (id Int64, day Date, shop Nullable(String), amount Decimal(9, 2)) ENGINE = IcebergLocal('t') PARTITION BY (toYYYYMM(day), shop) ORDER BY id;
                INSERT INTO t SELECT number, toDate('2026-01-30') + intDiv(number, 10), ['a/b', NULL][number % 2 + 1], number FROM numbers(40);
                CREATE TABLE buckets ENGINE = IcebergLocal('buckets') PARTITION BY icebergBucket(4, id) AS SELECT id FROM t""");
        IntStream.range(0, 8)
                .forEach(id -> assertThat(rows("SELECT id FROM buckets WHERE id = " + id))
                        .containsExactly("" + id));
        Folders.delete(lake("t/data/day_month=2026-01"));

        assertThat(failure("SELECT sum(id) FROM t")).contains("day_month=2026-01");
        Stream.of(
                        "day >= '2026-02-01'",
                        "day > toDate('2026-01-01') + 30",
                        "id BETWEEN 20 AND 99",
                        "20 <= id",
                        "amount > 19",
                        "id = 25 OR id IN (21, 22) OR id >= 20")
                .forEach(condition -> assertThat(rows(
                                "SELECT count(), count(shop) FROM (SELECT * FROM t) JOIN numbers(99) ON id = number WHERE "
                                        + condition))
                        .containsExactly("20\t10"));
        assertThat(rows("SELECT count() FROM t WHERE id > 19 AND id < 20.5 AND shop = 'a/b'"))
                .containsExactly("1");
        assertThat(rows("SELECT count() FROM t WHERE id > 19 AND shop IS NULL AND id < 99999999999999999999"))
                .containsExactly("10");
    }

    @Test
    void columnsGoByTheirIdsThroughEveryChange() {
        Schema first = new Schema(
                NestedField.required(1, "a", IntegerType.get()),
                NestedField.optional(2, "b", StringType.get()),
                NestedField.optional(
                        3,
                        "s",
                        StructType.of(
                                NestedField.optional(4, "x", FloatType.get()),
                                NestedField.optional(5, "y", IntegerType.get()))));
        OtherEngine other = new OtherEngine(lake("t")).create(first, PartitionSpec.unpartitioned(), 3);
        other.table()
                .newAppend()
                .appendFile(other.describe(
                                other.parquet(
                                        "SELECT 1 AS a, 'old' AS b, {'x': 0.5::FLOAT, 'y': 2} AS s",
                                        "a: 1, b: 2, s: {__duckdb_field_id: 3, x: 4, y: 5}"),
                                1)
                        .build())
                .commit();
        execute(
                ALLOW
                        + "CREATE TABLE t ENGINE = IcebergLocal('t'); CREATE MATERIALIZED VIEW v AS SELECT max(b) AS b, max(s.y) AS y FROM t; REFRESH MATERIALIZED VIEW v");

        other.table()
                .updateSchema()
                .renameColumn("a", "id")
                .updateColumn("a", LongType.get())
                .deleteColumn("b")
                .renameColumn("s.x", "z")
                .updateColumn("s.x", DoubleType.get())
                .deleteColumn("s.y")
                .commit();
        assertThat(failure("SELECT * FROM v")).contains("`b`");
        other.table()
                .updateSchema()
                .addColumn("b", StringType.get())
                .addColumn("s", "y", IntegerType.get())
                .addColumn("c", IntegerType.get(), Literal.of(9))
                .moveFirst("s")
                .commit();

        assertThat(rows("SELECT * FROM v")).containsExactly("\\N\t\\N");
        execute("INSERT INTO t VALUES ((1.5, 3), 5000000000, 'new', 4)");
        assertThat(rows("SELECT * FROM t ORDER BY id"))
                .containsExactly("(0.5,NULL)\t1\t\\N\t9", "(1.5,3)\t5000000000\tnew\t4");
        assertThat(rows("DESCRIBE t").get(1)).startsWith("id\tInt64");
    }

    @Test
    void importedFilesGoByTheNameMappingAndTheirPartitions() {
        OtherEngine other = new OtherEngine(lake("t"))
                .create(
                        OtherEngine.SCHEMA,
                        PartitionSpec.builderFor(OtherEngine.SCHEMA)
                                .identity("k")
                                .build(),
                        1);
        other.table()
                .newAppend()
                .appendFile(other.describe(other.parquet("SELECT 5::BIGINT AS v, 1::BIGINT AS id", ""), 1)
                        .withPartitionPath("k=7")
                        .build())
                .commit();

        assertThat(failure("SELECT * FROM icebergLocal('t')")).contains("no field ids");
        other.table()
                .updateProperties()
                .set(
                        TableProperties.DEFAULT_NAME_MAPPING,
                        NameMappingParser.toJson(MappingUtil.create(OtherEngine.SCHEMA)))
                .commit();
        assertThat(rows("SELECT * FROM icebergLocal('t')")).containsExactly("1\t7\t5");

        other.table()
                .newAppend()
                .appendFile(other.describe(lake("t/x.orc"), 1)
                        .withFileSizeInBytes(9)
                        .withPartitionPath("k=8")
                        .build())
                .commit();
        assertThat(failure("SELECT * FROM icebergLocal('t')")).contains("ORC file", "NOT_IMPLEMENTED");
    }

    @Test
    void anEqualityDeleteKeepsToItsPartition() {
        PartitionSpec spec =
                PartitionSpec.builderFor(OtherEngine.SCHEMA).identity("k").build();
        OtherEngine other = new OtherEngine(lake("t")).create(OtherEngine.SCHEMA, spec, 2);
        execute(
                ALLOW
                        + "CREATE TABLE t ENGINE = IcebergLocal('t'); INSERT INTO t VALUES (1, 1, NULL), (2, 1, 5), (3, 2, NULL), (4, 2, 6)");
        for (String delete : List.of("k=1 NULL", "k=2 6")) {
            Path path = other.parquet("SELECT " + delete.substring(4) + "::BIGINT AS v", "v: 3");
            other.table()
                    .newRowDelta()
                    .addDeletes(org.apache.iceberg.FileMetadata.deleteFileBuilder(spec)
                            .ofEqualityDeletes(3)
                            .withPath(path.toString())
                            .withPartitionPath(delete.substring(0, 3))
                            .withFileSizeInBytes(path.toFile().length())
                            .withRecordCount(1)
                            .build())
                    .commit();
        }
        execute("INSERT INTO t VALUES (5, 1, NULL)");

        assertThat(rows("SELECT id FROM t ORDER BY id")).containsExactly("2", "3", "5");
    }

    @Test
    void racingWritersLoseNothing() {
        execute("CREATE TABLE a (n Int64) ENGINE = IcebergLocal('t'); CREATE TABLE b ENGINE = IcebergLocal('t')");
        new OtherEngine(lake("t"))
                .table()
                .updateProperties()
                .set(TableProperties.COMMIT_NUM_RETRIES, "50")
                .set(TableProperties.COMMIT_MIN_RETRY_WAIT_MS, "1")
                .commit();

        Stream.of("a", "b")
                .map(table -> CompletableFuture.runAsync(
                        () -> {
                            try (Session own = freshet.session()) {
                                own.execute(ALLOW);
                                IntStream.range(0, 10)
                                        .forEach(i -> own.execute("INSERT INTO " + table + " VALUES (" + i + ")"));
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(rows("SELECT count(), sum(n) FROM a")).containsExactly("20\t90");
    }

    @Test
    void anEmptyTableOfClickHousesCanBeAttached() throws IOException {
        new OtherEngine(lake("t"))
                .create(2)
                .edit(json -> json.put("current-snapshot-id", -1)
                        .putObject("refs")
                        .putObject("main")
                        .put("snapshot-id", -1)
                        .put("type", "branch"));
        execute(ALLOW + "CREATE TABLE t ENGINE = IcebergLocal('t'); INSERT INTO t VALUES (1, 2, 3)");
        assertThat(rows("SELECT * FROM t")).containsExactly("1\t2\t3");
    }

    @Test
    void ifNotExistsHidesNoFailure() {
        execute(ALLOW + "CREATE TABLE t ENGINE = IcebergLocal('t') AS SELECT 1 AS n");
        assertThat(failure("CREATE TABLE IF NOT EXISTS u ENGINE = IcebergLocal('t') AS SELECT 1 AS n"))
                .contains("needs a new table");
    }

    @Test
    void aColumnThatIsLeftOutGetsTheTablesDefault() {
        new OtherEngine(lake("t"))
                .create(3)
                .table()
                .updateSchema()
                .addColumn("n", IntegerType.get(), Literal.of(9))
                .addColumn("s", StringType.get(), Literal.of("it's"))
                .addColumn("at", org.apache.iceberg.types.Types.TimestampType.withZone(), Literal.of(1_500_000L))
                .commit();
        execute(ALLOW + "CREATE TABLE t ENGINE = IcebergLocal('t')");
        restart();
        execute(ALLOW + "INSERT INTO t (id) VALUES (1)");
        assertThat(rows("SELECT n, s, at FROM t")).containsExactly("9\tit\\'s\t1970-01-01 00:00:01.500000");
    }

    @Test
    void awkwardNamesWorkOrAreRefused() {
        execute(ALLOW
                + "CREATE TABLE t ENGINE = IcebergLocal('t') PARTITION BY k AS SELECT 1 AS k, 2 AS freshet_partition");
        assertThat(rows("SELECT * FROM t")).containsExactly("1\t2");
        assertThat(failure("CREATE TABLE u (p Tuple(a Int8, A Int8)) ENGINE = IcebergLocal('u')"))
                .contains("only in case");
        new OtherEngine(lake("t"))
                .table()
                .updateSchema()
                .addColumn("K", IntegerType.get())
                .commit();
        assertThat(failure("INSERT INTO t VALUES (1, 2, 3)")).contains("only in case", "NOT_IMPLEMENTED");
    }

    @Test
    void aCredentialShowsInNoSystemTableEvenAfterATypingError() {
        execute("SET spark_remote = 'sc://127.0.0.1:1/;token=hunter2'");
        Stream.of(
                        "CREATE TABLE t ENGINE = IcebergS3('no url', 'key' 'hunter2')",
                        "CREATE TABLE t ENGINE = IcebergS3('no url', 'key', hunter2 + 1)",
                        "SELECT * FROM icebergS3Cluster('c', 'no url', 'key', 'hunter2')",
                        "SELECT * FROM s3('no url', 'key', 'hunter2')")
                .forEach(this::failure);
        assertThat(rows("SELECT * FROM system.query_log") + "" + rows("SELECT * FROM system.settings"))
                .contains("SYNTAX_ERROR", "spark_remote")
                .doesNotContain("hunter2");
    }
}
