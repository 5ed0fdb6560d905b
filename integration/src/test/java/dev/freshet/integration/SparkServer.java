package dev.freshet.integration;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connect.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Spark Connect server with two executor processes. Its own session has the catalogs {@code disk} and {@code cached}, for {@link #WAREHOUSE},
 * and {@code rest}. It is stopped when the JVM ends.
 */
final class SparkServer {
    private static final Logger LOG = LoggerFactory.getLogger(SparkServer.class);
    private static final int MAX_STARTS = 3;

    static final Path WAREHOUSE = Program.newFolder("warehouse");
    static final SparkServer SHARED = start();

    private static final String JVM =
            "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Daws.disableEc2Metadata=true -Daws.requestChecksumCalculation=when_required -Daws.responseChecksumValidation=when_required";

    private final int port;
    private final SparkSession session;

    private SparkServer(int port) {
        this.port = port;
        session = SparkSession.builder().remote(remote()).create();
        catalog("disk", Map.of("type", "hadoop", CatalogProperties.WAREHOUSE_LOCATION, WAREHOUSE.toString()));
        catalog(
                "cached",
                Map.of(
                        "type",
                        "hadoop",
                        CatalogProperties.WAREHOUSE_LOCATION,
                        WAREHOUSE.toString(),
                        "cache-enabled",
                        "true",
                        "cache.expiration-interval-ms",
                        "-1"));
        Map<String, String> rest = new HashMap<>(S3Server.SHARED.properties());
        rest.remove("http-client.type");
        rest.putAll(
                Map.of("type", "rest", CatalogProperties.URI, RestCatalog.SHARED.uri(), "token", RestCatalog.TOKEN));
        catalog("rest", rest);
    }

    /**
     * An open port does not show that the cluster of five processes came up, and Spark's client would try a dead one for ten minutes.
     * So a server that does not answer soon is replaced.
     */
    private static SparkServer start() {
        for (int attempt = 1; ; attempt++) {
            int port = Program.freePort();
            Program program = launch(port);
            try {
                program.awaitPort(port);
                return CompletableFuture.supplyAsync(() -> new SparkServer(port))
                        .orTimeout(2, TimeUnit.MINUTES)
                        .join();
            } catch (CompletionException | AssertionError failure) {
                program.close();
                LOG.warn("Spark did not start. {}", program.endOfLog(), failure);
                if (attempt == MAX_STARTS) {
                    throw new IllegalStateException("Spark did not start. " + program.endOfLog(), failure);
                }
            }
        }
    }

    private static Program launch(int port) {
        Path home = Path.of("spark-server", "target").toAbsolutePath();
        try {
            Files.writeString(home.resolve("RELEASE"), "");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        List<String> command =
                new ArrayList<>(List.of(Program.JAVA, "-Xmx1500m", "-Dio.netty.tryReflectionSetAccessible=true"));
        command.addAll(List.of(JVM.split(" ")));
        Stream.of("java.nio", "sun.nio.ch", "sun.util.calendar")
                .forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        Stream.of("driver.host", "driver.bindAddress", "connect.grpc.binding.address")
                .forEach(name -> command.add("-Dspark." + name + "=" + Program.HOST));
        Stream.of(
                        "master=local-cluster[2,1,1024]",
                        "app.name=test",
                        "ui.enabled=false",
                        "master.rest.enabled=false",
                        "log.level=WARN",
                        "connect.grpc.binding.port=" + port,
                        "executor.extraJavaOptions=" + JVM,
                        "local.dir=" + Program.newFolder("spark"),
                        "sql.warehouse.dir=" + WAREHOUSE,
                        "sql.shuffle.partitions=2",
                        "sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
                .forEach(setting -> command.add("-Dspark." + setting));
        command.addAll(List.of("-cp", home + "/jars/*", "org.apache.spark.sql.connect.service.SparkConnectServer"));
        return new Program(
                "spark",
                command,
                Map.of("SPARK_HOME", home.toString(), "SPARK_LOCAL_IP", Program.HOST, "SPARK_SCALA_VERSION", "2.13"));
    }

    private void catalog(String name, Map<String, String> properties) {
        String key = "spark.sql.catalog." + name;
        session.conf().set(key, "org.apache.iceberg.spark.SparkCatalog");
        session.conf().set(key + ".cache-enabled", "false");
        properties.forEach((property, value) -> session.conf().set(key + "." + property, value));
    }

    String remote() {
        return "sc://" + Program.HOST + ":" + port;
    }

    void execute(String... statements) {
        Stream.of(statements).forEach(session::sql);
    }

    List<String> rows(String query) {
        return session.sql(query).collectAsList().stream()
                .map((Row row) -> row.mkString("\t"))
                .toList();
    }
}
