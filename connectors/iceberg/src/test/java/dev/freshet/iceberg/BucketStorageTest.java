package dev.freshet.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.freshet.access.AllowedHosts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a loopback server, for what a real one cannot be made to do. */
class BucketStorageTest {
    private static final int FILE_BYTES = 3 << 20;

    @TempDir
    Path scratch;

    private final AtomicInteger conflicts = new AtomicInteger();
    private final AtomicInteger downloads = new AtomicInteger();
    private HttpServer server;
    private BucketStorage storage;

    /** The disk has room for two and a half files. */
    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.getRequestBody().readAllBytes();
                if (exchange.getRequestMethod().equals("PUT")) {
                    exchange.sendResponseHeaders(conflicts.getAndDecrement() > 0 ? 409 : 200, -1);
                } else if (exchange.getRequestURI().getPath().endsWith(".parquet")) {
                    downloads.incrementAndGet();
                    exchange.sendResponseHeaders(200, FILE_BYTES);
                    exchange.getResponseBody().write(new byte[FILE_BYTES]);
                } else {
                    exchange.sendResponseHeaders(404, -1);
                }
            }
        });
        server.start();
        storage = new BucketStorage(
                new BucketAccess("http://127.0.0.1:" + server.getAddress().getPort(), "", "", "", ""),
                new Copies(scratch, () -> 5L * FILE_BYTES / 2 - usedBytes()),
                AllowedHosts.parse("*"));
    }

    @AfterEach
    void stop() {
        storage.close();
        server.stop(0);
    }

    private long usedBytes() {
        Map<Object, Long> sizes = new HashMap<>();
        try (Stream<Path> files = Files.list(scratch)) {
            for (Path file : files.toList()) {
                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                sizes.put(attributes.fileKey(), attributes.size());
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }

    private Path fetch(String name) {
        return storage.local("s3://bucket/" + name + ".parquet", () -> scratch.resolve(name));
    }

    @Test
    void aConflictWithAnotherConditionalWriteIsTriedAgain() {
        conflicts.set(2);

        assertThat(storage.create("s3://bucket/v2.metadata.json", new byte[] {1}))
                .isTrue();
        assertThat(conflicts).hasValue(-1);
    }

    @Test
    void downloadsPushOutOldCopiesAndThenStopAtTheReserve() throws IOException {
        Files.delete(fetch("a"));
        Files.delete(fetch("b"));

        assertThat(List.of(fetch("c"), fetch("d")))
                .allSatisfy(file -> assertThat(file).hasSize(FILE_BYTES));
        assertThatThrownBy(() -> fetch("e")).hasStackTraceContaining("NOT_ENOUGH_SPACE");
        assertThat(usedBytes()).isEqualTo(2L * FILE_BYTES);
        assertThat(downloads).hasValue(5);
    }
}
