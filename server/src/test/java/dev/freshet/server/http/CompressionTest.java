package dev.freshet.server.http;

import static dev.freshet.server.http.TestServer.encode;
import static java.net.http.HttpResponse.BodyHandlers.ofByteArray;
import static java.net.http.HttpResponse.BodyHandlers.ofString;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.compression.ContentEncoding;
import dev.freshet.server.serving.ServerOptions;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CompressionTest {
    private static final int MAX_BODY_BYTES = 2_000_000;
    private static final String INSERT = "query=" + encode("INSERT INTO t FORMAT TSV");
    private static final String ROWS =
            IntStream.range(0, 100_000).mapToObj(n -> n + "\n").collect(joining());

    @AutoClose
    private static final TestServer SERVER =
            new TestServer(Map.of(), new ServerOptions(TestServer.ANY_PORT, null, MAX_BODY_BYTES, 0));

    @BeforeEach
    void emptyTheTable() {
        SERVER.sql("CREATE OR REPLACE TABLE t (n UInt32) ORDER BY n");
    }

    @ParameterizedTest
    @EnumSource
    void rowsGoInAndOut(ContentEncoding encoding) throws Exception {
        assertThat(insert(encoding, compress(encoding, ROWS))).isEmpty();

        HttpResponse<byte[]> reply = SERVER.send(
                "enable_http_compression=1",
                bytes("SELECT n FROM t ORDER BY n"),
                ofByteArray(),
                "Accept-Encoding",
                "br, " + encoding.token());

        assertThat(reply.headers().firstValue("Content-Encoding")).hasValue(encoding.token());
        assertThat(encoding.decode(new ByteArrayInputStream(reply.body()))).hasBinaryContent(bytes(ROWS));
    }

    @ParameterizedTest
    @EnumSource
    void aDamagedBodyInsertsNothing(ContentEncoding encoding) throws Exception {
        byte[] whole = compress(encoding, ROWS);

        for (int length : List.of(whole.length / 2, whole.length - 1)) {
            assertThat(insert(encoding, Arrays.copyOf(whole, length))).contains("(CANNOT_DECOMPRESS)");
        }
        assertThat(insert(encoding, join(whole, bytes("7\n")))).contains("(CANNOT_DECOMPRESS)");
        assertThat(SERVER.sql("SELECT count() FROM t")).isEqualTo("0");
    }

    @ParameterizedTest
    @EnumSource(names = {"GZIP", "ZSTD", "LZ4"})
    void everyMemberOfABodyIsRead(ContentEncoding encoding) throws Exception {
        insert(encoding, join(compress(encoding, "1\n"), compress(encoding, "2\n")));

        assertThat(SERVER.sql("SELECT sum(n) FROM t")).isEqualTo("3");
    }

    @Test
    void aReplyIsPlainUnlessBothSidesOfTheRequestAsk() throws Exception {
        assertThat(SERVER.post("", "SELECT 1", "Accept-Encoding", "gzip").body())
                .isEqualTo("1\n");
        assertThat(SERVER.post("enable_http_compression=1", "SELECT 1", "Accept-Encoding", "gzip;q=0")
                        .body())
                .isEqualTo("1\n");
    }

    @Test
    void anErrorReplacesCompressedRowsThatWereHeldBack() throws Exception {
        String sql = "SELECT throwIf(number = 1499999) FROM numbers(1500000)";

        HttpResponse<String> reply =
                SERVER.post("enable_http_compression=1&compress=1", sql, "Accept-Encoding", "gzip");

        assertThat(reply.body()).startsWith("Code: 395.");
        assertThat(reply.headers().firstValue("Content-Encoding")).isEmpty();
    }

    @Test
    void framesGoOutAndInAndAreChecked() throws Exception {
        byte[] frames = SERVER.send("compress=1", bytes("SELECT number FROM numbers(100000)"), ofByteArray())
                .body();
        assertThat(insertFrames(frames)).isEmpty();

        assertThat(insertFrames(Arrays.copyOf(frames, frames.length - 1))).contains("(CANNOT_READ_ALL_DATA)");
        assertThat(insertFrames(bytes(ROWS))).contains("(UNKNOWN_COMPRESSION_METHOD)");
        frames[frames.length - 1] ^= 1;
        assertThat(insertFrames(frames)).contains("(CHECKSUM_DOESNT_MATCH)");
        assertThat(SERVER.sql("SELECT n FROM t ORDER BY n")).isEqualTo(ROWS.strip());
    }

    @Test
    void aBodyIsLimitedByWhatItGrowsTo() throws Exception {
        byte[] small = compress(ContentEncoding.GZIP, "1\n".repeat(MAX_BODY_BYTES));

        assertThat(insert(ContentEncoding.GZIP, small)).contains("max_decompressed_body_size");
    }

    @Test
    void gzippedDataWithoutAnEncodingIsLimitedAndWholeToo() throws Exception {
        byte[] member = compress(ContentEncoding.GZIP, "1\n");
        byte[] two =
                ByteBuffer.allocate(2 * member.length).put(member).put(member).array();

        assertThat(insertPlainly(compress(ContentEncoding.GZIP, "1\n".repeat(MAX_BODY_BYTES))))
                .contains("max_decompressed_body_size");
        for (int length = member.length + 1; length < two.length; length++) {
            assertThat(insertPlainly(Arrays.copyOf(two, length))).contains("(CANNOT_READ_ALL_DATA)");
        }
        assertThat(insertPlainly(Arrays.copyOf(two, two.length + 100_000))).isEmpty();
        assertThat(SERVER.sql("SELECT count() FROM t")).isEqualTo("2");
    }

    @Test
    void anUnknownEncodingIsRefused() throws Exception {
        assertThat(SERVER.post("", "SELECT 1", "Content-Encoding", "br").body())
                .contains("Content-Encoding br is not supported");
    }

    private static String insert(ContentEncoding encoding, byte[] body) throws Exception {
        return SERVER.send(INSERT, body, ofString(), "Content-Encoding", encoding.token())
                .body();
    }

    private static String insertPlainly(byte[] body) throws Exception {
        return SERVER.send(INSERT, body, ofString()).body();
    }

    private static String insertFrames(byte[] body) throws Exception {
        return SERVER.send(INSERT + "&decompress=1", body, ofString()).body();
    }

    private static byte[] compress(ContentEncoding encoding, String text) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (OutputStream encoder = encoding.encode(out)) {
            encoder.write(bytes(text));
        }
        return out.toByteArray();
    }

    private static byte[] join(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
