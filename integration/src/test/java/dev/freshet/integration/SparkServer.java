package dev.freshet.integration;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connect.SparkSession;

/**
 * A Spark Connect server with two executor processes. Its own session has the catalogs {@code disk} and {@code cached}, for {@link #WAREHOUSE},
 * and {@code rest}. It is stopped when the JVM ends.
 */
final class SparkServer {
    static final Path WAREHOUSE = Program.newFolder("warehouse");
    static final SparkServer SHARED = new SparkServer(SparkCluster.start(WAREHOUSE));

    private final String remote;
    private final SparkSession session;

    private SparkServer(String remote) {
        this.remote = remote;
        session = SparkSession.builder().remote(remote).create();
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

    private void catalog(String name, Map<String, String> properties) {
        String key = "spark.sql.catalog." + name;
        session.conf().set(key, "org.apache.iceberg.spark.SparkCatalog");
        session.conf().set(key + ".cache-enabled", "false");
        properties.forEach((property, value) -> session.conf().set(key + "." + property, value));
    }

    String remote() {
        return remote;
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
