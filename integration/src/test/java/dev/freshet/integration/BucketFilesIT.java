package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;

/** s3() against a real service, which checks the signatures. */
class BucketFilesIT {
    @Test
    void signedRequestsListAndReadKeysOfAnyName(@TempDir Path folder) {
        try (S3FileIO io = new S3FileIO()) {
            io.initialize(S3Server.SHARED.properties());
            Map.of("files/a=1/é +.csv", "1\n", "files/a=2/b.csv", "2\n", "files/other.txt", "4\n")
                    .forEach((key, text) -> io.client()
                            .putObject(
                                    request -> request.bucket(S3Server.BUCKET).key(key), RequestBody.fromString(text)));
        }
        try (Database db = new Database(folder)) {
            String sum = "SELECT sum(n) FROM s3(%s, 'CSV', 'n UInt8')";
            assertThat(db.rows(sum.formatted(S3Server.SHARED.arguments("files/a=*/*.csv"))))
                    .containsExactly("3");
            assertThat(db.rows(sum.formatted(S3Server.SHARED.arguments("files/a=1/%C3%A9 +.csv"))))
                    .containsExactly("1");
            assertThat(db.failure(
                            sum.formatted(S3Server.SHARED.arguments("files/**").replace(S3Server.SECRET, "wrong"))))
                    .hasMessageContaining("SignatureDoesNotMatch");
        }
    }
}
