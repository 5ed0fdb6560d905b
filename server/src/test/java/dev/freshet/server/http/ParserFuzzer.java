package dev.freshet.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.format.Inputs;
import dev.freshet.format.file.FileAccess;
import dev.freshet.server.compression.FrameReader;
import dev.freshet.server.compression.FrameWriter;
import dev.freshet.server.tcp.ClientPackets;
import dev.freshet.sql.parser.ParseOptions;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.printer.LoggedText;
import dev.freshet.system.Vocabulary;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jpountz.lz4.LZ4Factory;

/** Jazzer's target, which tools/fuzz runs. Whatever the bytes, a parser may fail only with a coded error. */
public final class ParserFuzzer {
    enum Target {
        SQL,
        ROWBINARY,
        NATIVE,
        FRAMES,
        TCP,
        ARROW,
        AVRO
    }

    private static final String COLUMNS =
            "a UInt64, b Nullable(String), c Array(Nullable(Int16)), d Map(String, Float32), e Tuple(Date, Decimal(20, 3)), f LowCardinality(Nullable(String)), g DateTime64(3, 'Asia/Tokyo'), h Enum8('x' = 1, 'y' = 2), i FixedString(3), j UUID, k Bool, l IPv4";

    private static final List<Field> FIELDS = ((Type.Tuple) Parser.type("Tuple(" + COLUMNS + ")")).namedFields();
    private static final List<String> ROW_FORMATS =
            List.of("RowBinary", "RowBinaryWithNames", "RowBinaryWithNamesAndTypes");

    private static Target target;
    private static Path scratch;

    private ParserFuzzer() {}

    /** The arguments are the target and the folder of its corpus. */
    public static void fuzzerInitialize(String[] arguments) throws IOException {
        target = Target.valueOf(arguments[0].toUpperCase(Locale.ROOT));
        Path corpus = Path.of(arguments[1]);
        scratch = Files.createDirectories(corpus.resolveSibling(corpus.getFileName() + "-scratch"));
        List<byte[]> seeds = seeds(target);
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(corpus.resolve("seed" + i), seeds.get(i));
        }
    }

    public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
        accepts(target, bytes, scratch);
    }

    static boolean accepts(Target parser, byte[] bytes, Path folder) throws IOException {
        try {
            switch (parser) {
                case SQL ->
                    Parser.script(new String(bytes, UTF_8), ParseOptions.DEFAULT)
                            .forEachRemaining(command -> new LoggedText(command.text(), false, Vocabulary::has)
                                    .error(ErrorCode.SYNTAX_ERROR, Position.NONE, command.text()));
                case ROWBINARY ->
                    stage(
                            ROW_FORMATS.get(bytes.length == 0 ? 0 : Math.floorMod(bytes[0], ROW_FORMATS.size())),
                            new ByteArrayInputStream(bytes, 1, bytes.length),
                            folder);
                case TCP -> ClientPackets.parse(bytes);
                case ARROW, AVRO -> stage(parser.name(), new ByteArrayInputStream(bytes), folder);
                case NATIVE -> stage("Native", new ByteArrayInputStream(bytes), folder);
                case FRAMES ->
                    new FrameReader(new ByteArrayInputStream(withFirstChecksum(bytes)))
                            .transferTo(OutputStream.nullOutputStream());
            }
            return true;
        } catch (QueryException failure) {
            if (failure.code() == ErrorCode.LOGICAL_ERROR) {
                throw failure;
            }
            return false;
        }
    }

    private static void stage(String format, InputStream data, Path folder) {
        try (Inputs inputs = new Inputs(new FileAccess(folder), folder, new Cancellation())) {
            inputs.data(format, data, FIELDS, QuerySettings.DEFAULTS);
        }
    }

    /** Otherwise next to no input would reach a decompressor. */
    private static byte[] withFirstChecksum(byte[] given) {
        ByteBuffer bytes = ByteBuffer.wrap(given.clone()).order(ByteOrder.LITTLE_ENDIAN);
        int room = given.length - FrameReader.CHECKSUM_BYTES;
        int size = room < FrameReader.HEADER_BYTES ? 0 : bytes.getInt(FrameReader.CHECKSUM_BYTES + 1);
        if (size > 0 && size <= room) {
            bytes.asLongBuffer().put(FrameReader.checksum(given, FrameReader.CHECKSUM_BYTES, size));
        }
        return bytes.array();
    }

    /** Inputs that are well formed. */
    static List<byte[]> seeds(Target parser) throws IOException {
        return switch (parser) {
            case SQL -> statements();
            case ROWBINARY ->
                IntStream.range(0, ROW_FORMATS.size())
                        .mapToObj(i -> {
                            byte[] rows = rows(ROW_FORMATS.get(i));
                            return ByteBuffer.allocate(1 + rows.length)
                                    .put((byte) i)
                                    .put(rows)
                                    .array();
                        })
                        .toList();
            case NATIVE -> List.of(rows("Native"));
            case ARROW -> List.of(rows("Arrow"), rows("ArrowStream"));
            case AVRO -> List.of(rows("Avro SETTINGS output_format_avro_codec = 'null'"), rows("Avro"));
            case TCP ->
                Stream.of(null, FrameWriter.Method.LZ4)
                        .map(ParserFuzzer::conversation)
                        .toList();
            case FRAMES -> {
                byte[] text = "SELECT 1, ".repeat(30).getBytes(UTF_8);
                yield List.of(
                        frame(
                                FrameReader.LZ4,
                                LZ4Factory.safeInstance().fastCompressor().compress(text),
                                text),
                        frame((byte) 0x90, Zstd.compress(text), text),
                        frame((byte) 2, text, text));
            }
        };
    }

    private static byte[] conversation(FrameWriter.Method compression) {
        List<Object> row = List.of("low", List.of(List.of("k", 1L)), 2L);
        return new ClientPackets(compression)
                .hello("db", "user", "password")
                .query("INSERT INTO t VALUES", "max_threads", "1", "param_p", "x")
                .data("ids", "id UInt8", List.of(List.of(1L)))
                .end()
                .data(
                        "",
                        "a LowCardinality(Nullable(String)), b Map(String, Int8), c Nullable(Int32)",
                        List.of(row, row))
                .end()
                .bytes();
    }

    private static List<byte[]> statements() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("../core/src/test/resources/cases"))) {
            List<byte[]> statements = new ArrayList<>();
            for (Path file : files.filter(each -> each.toString().endsWith(".sql"))
                    .sorted()
                    .toList()) {
                Stream.of(Files.readString(file).split(";\n", -1))
                        .map(text -> text.getBytes(UTF_8))
                        .forEach(statements::add);
            }
            return statements;
        }
    }

    private static byte[] rows(String format) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (Freshet database = Freshet.temporary();
                Session session = database.session()) {
            session.execute("CREATE TABLE t (" + COLUMNS + ") ORDER BY a");
            session.execute(
                    "INSERT INTO t (a, b, c, d, f, i) VALUES (1, 'é', [1, NULL], {'k': 1.5}, 'low', 'abc'), (2, NULL, [], {}, NULL, 'xyz')");
            session.request("SELECT * FROM t FORMAT " + format).writeTo(out);
        }
        return out.toByteArray();
    }

    private static byte[] frame(byte method, byte[] payload, byte[] text) {
        int size = FrameReader.HEADER_BYTES + payload.length;
        return ByteBuffer.allocate(FrameReader.CHECKSUM_BYTES + size)
                .order(ByteOrder.LITTLE_ENDIAN)
                .position(FrameReader.CHECKSUM_BYTES)
                .put(method)
                .putInt(size)
                .putInt(text.length)
                .put(payload)
                .array();
    }
}
