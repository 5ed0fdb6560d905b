package dev.freshet.integration;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.sql.connect.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the processes of a Spark Connect server with two executors. */
final class SparkCluster {
    private static final Logger LOG = LoggerFactory.getLogger(SparkServer.class);
    private static final int MAX_STARTS = 3;

    private static final String JVM =
            "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Daws.disableEc2Metadata=true -Daws.requestChecksumCalculation=when_required -Daws.responseChecksumValidation=when_required";

    private SparkCluster() {}

    /**
     * Returns the address for clients. An open port does not show that the cluster of five processes came up, and Spark's client would try a dead one for ten minutes.
     * So a server that does not answer soon is replaced.
     */
    static String start(Path warehouse) {
        for (int attempt = 1; ; attempt++) {
            int port = Program.freePort();
            Program program = launch(port, warehouse);
            try {
                program.awaitPort(port);
                String remote = "sc://" + Program.HOST + ":" + port;
                CompletableFuture.supplyAsync(() ->
                                SparkSession.builder().remote(remote).create().version())
                        .orTimeout(2, TimeUnit.MINUTES)
                        .join();
                return remote;
            } catch (CompletionException | AssertionError failure) {
                program.close();
                LOG.warn("Spark did not start. {}", program.endOfLog(), failure);
                if (attempt == MAX_STARTS) {
                    throw new IllegalStateException("Spark did not start. " + program.endOfLog(), failure);
                }
            }
        }
    }

    private static Program launch(int port, Path warehouse) {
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
                        "sql.warehouse.dir=" + warehouse,
                        "sql.shuffle.partitions=2",
                        "sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
                .forEach(setting -> command.add("-Dspark." + setting));
        command.addAll(List.of("-cp", home + "/jars/*", "org.apache.spark.sql.connect.service.SparkConnectServer"));
        return new Program(
                "spark",
                command,
                Map.of("SPARK_HOME", home.toString(), "SPARK_LOCAL_IP", Program.HOST, "SPARK_SCALA_VERSION", "2.13"));
    }
}
