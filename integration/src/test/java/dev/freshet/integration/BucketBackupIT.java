package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Backups in a real service, which checks the signatures and joins the parts. */
class BucketBackupIT {
    private static final String SUM = "SELECT count(), sum(sipHash64(*)) FROM ";

    private static String place(String name) {
        return "S3(" + S3Server.SHARED.arguments("backups/" + name) + ")";
    }

    private static S3Object data(S3FileIO io, String name) {
        List<S3Object> objects = io.client()
                .listObjectsV2(request -> request.bucket(S3Server.BUCKET).prefix("backups/" + name + "/"))
                .contents();
        assertThat(objects).hasSize(2);
        return objects.stream()
                .filter(each -> !each.key().endsWith("manifest"))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theManualsRecipeRuns(@TempDir Path folder) throws IOException {
        String recipe = Files.readString(Path.of("../docs/backups.md"))
                .split("```sql s3\n", -1)[1]
                .split("```", -1)[0]
                .replace(
                        "https://my-bucket.s3.amazonaws.com",
                        S3Server.SHARED.endpoint() + "/" + S3Server.BUCKET + "/manual")
                .replace("KEY", S3Server.KEY)
                .replace("SECRET", S3Server.SECRET);
        try (Database db = new Database(folder)) {
            db.execute("CREATE DATABASE shop; CREATE TABLE shop.orders ORDER BY id AS SELECT 7 AS id; " + recipe);
            assertThat(db.rows("SELECT id FROM from_bucket.orders")).containsExactly("7");
        }
    }

    @Test
    void aChainGoesUpInPartsAndComesBackUnlessItIsDamaged(@TempDir Path first, @TempDir Path second) {
        try (Database db = new Database(first);
                Database other = new Database(second);
                S3FileIO io = new S3FileIO()) {
            io.initialize(S3Server.SHARED.properties());
            List.of(
                            "CREATE TABLE t ORDER BY k AS SELECT number AS k, rand64(1) AS a, rand64(2) AS b, rand64(3) AS c FROM numbers(1500000)",
                            "BACKUP ALL TO " + place("full é"),
                            "DELETE FROM t WHERE k % 10000 = 0",
                            "BACKUP ALL TO " + place("second") + " SETTINGS base_backup = " + place("full é"),
                            "INSERT INTO t (k) VALUES (0)",
                            "BACKUP ALL TO " + place("third") + " SETTINGS base_backup = " + place("second"))
                    .forEach(db::execute);
            assertThat(data(io, "full é").size()).isGreaterThan(32 << 20);
            assertThat(data(io, "second").size()).isLessThan(1 << 20);
            assertThat(db.failure("BACKUP ALL TO " + place("third"))).hasMessageEndingWith("(BACKUP_ALREADY_EXISTS)");
            assertThat(db.failure("BACKUP ALL TO " + place("x").replace(S3Server.SECRET, "wrong")))
                    .hasMessageContaining("SignatureDoesNotMatch");

            other.execute("RESTORE ALL FROM " + place("third") + "; RESTORE TABLE t AS u FROM " + place("third"));
            assertThat(other.rows(SUM + "t")).isEqualTo(db.rows(SUM + "t")).isEqualTo(other.rows(SUM + "u"));

            String key = data(io, "second").key();
            io.client().putObject(request -> request.bucket(S3Server.BUCKET).key(key), RequestBody.fromString("x"));
            assertThat(other.failure("RESTORE TABLE t AS v FROM " + place("third")))
                    .hasMessageEndingWith("(BACKUP_DAMAGED)");
        }
    }
}
