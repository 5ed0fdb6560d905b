package dev.freshet.integration;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.aws.s3.S3FileIO;

/** SeaweedFS, as {@code weed} on the PATH, with one bucket. It is stopped when the JVM ends. */
final class S3Server {
    static final String BUCKET = "lake";
    static final String KEY = "tester";
    static final String SECRET = "a-secret-of-the-bucket";
    static final S3Server SHARED = new S3Server();

    private final int port = Program.freePort();

    private S3Server() {
        Path folder = Program.newFolder("s3");
        Path keys = folder.resolve("keys.json");
        try {
            Files.writeString(keys, """
                    {"identities": [{"name": "tester", "credentials": [{"accessKey": "%s", "secretKey": "%s"}], "actions": ["Admin", "Read", "Write", "List"]}]}""".formatted(KEY, SECRET));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        List<String> command = new ArrayList<>(List.of(
                "weed",
                "server",
                "-dir=" + folder,
                "-ip=" + Program.HOST,
                "-ip.bind=" + Program.HOST,
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=32",
                "-s3",
                "-s3.config=" + keys,
                "-s3.port=" + port,
                "-s3.port.iceberg=0"));
        Stream.of(
                        "master.port",
                        "master.port.grpc",
                        "volume.port",
                        "volume.port.grpc",
                        "filer.port",
                        "filer.port.grpc",
                        "s3.port.grpc")
                .forEach(option -> command.add("-" + option + "=" + Program.freePort()));
        new Program("s3", command, Map.of()).awaitPort(port);
        try (S3FileIO io = new S3FileIO()) {
            io.initialize(properties());
            io.client().createBucket(request -> request.bucket(BUCKET));
        }
    }

    String endpoint() {
        return "http://" + Program.HOST + ":" + port;
    }

    /** The arguments of IcebergS3 for a folder. */
    String arguments(String folder) {
        return "'%s/%s/%s', '%s', '%s'".formatted(endpoint(), BUCKET, folder, KEY, SECRET);
    }

    /** For Iceberg's own S3FileIO. */
    Map<String, String> properties() {
        return Map.of(
                CatalogProperties.FILE_IO_IMPL,
                S3FileIO.class.getName(),
                "s3.endpoint",
                endpoint(),
                "s3.path-style-access",
                "true",
                "s3.access-key-id",
                KEY,
                "s3.secret-access-key",
                SECRET,
                "client.region",
                "us-east-1",
                "http-client.type",
                "urlconnection");
    }
}
