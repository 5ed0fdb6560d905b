package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.access.AllowedHosts;
import dev.freshet.iceberg.ApacheIceberg;
import dev.freshet.iceberg.client.IcebergAddress;
import dev.freshet.iceberg.client.IcebergClient;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

/** What REST catalogs do beside keeping tables. */
class CatalogIT extends LakeTest {
    private static final RestCatalog CATALOG = RestCatalog.SHARED;

    @Test
    void aTokenThatIsNoLongerValidIsObtainedAgain() {
        db.execute("CREATE TABLE t (n Int64) ENGINE = "
                + CATALOG.engine("shop.login")
                        .replace(
                                "auth_token = '" + RestCatalog.TOKEN,
                                "catalog_credential = 'me:" + RestCatalog.SECRET));
        db.execute("INSERT INTO t VALUES (1)");

        CATALOG.revokeTokens();
        db.execute("INSERT INTO t VALUES (2)");

        assertThat(db.rows("SELECT sum(n) FROM t")).containsExactly("3");
    }

    @Test
    void theKeysThatItHandsOutForAPrefixAreUsed() {
        db.execute("CREATE TABLE t (n Int64) ENGINE = "
                + CATALOG.engine("strict.vended").replaceFirst(", aws_access_key_id.*", ""));
        db.execute("INSERT INTO t VALUES (1)");

        assertThat(db.rows("SELECT n FROM t")).containsExactly("1");
    }

    @Test
    void aStageGoesWithItsFilesWherePurgeIsRefused() {
        db.execute(
                "CREATE TABLE t (n Int64) ENGINE = " + CATALOG.engine("strict.stage") + "; INSERT INTO t VALUES (1)");
        TableIdentifier name = TableIdentifier.of("strict", "stage");
        org.apache.iceberg.Table table = CATALOG.tables().loadTable(name);
        String file = table.currentSnapshot().manifestListLocation();
        Map<String, String> options =
                Map.of("auth_token", RestCatalog.TOKEN, "storage_endpoint", S3Server.SHARED.endpoint());

        try (IcebergClient client =
                new ApacheIceberg().connect(Path::of, folder, () -> Long.MAX_VALUE, AllowedHosts.parse("*"))) {
            client.drop(new IcebergAddress(
                    IcebergAddress.Home.ICEBERG_REST, List.of(CATALOG.uri(), "strict.stage"), options));
        }

        assertThat(CATALOG.tables().tableExists(name)).isFalse();
        assertThat(table.io().newInputFile(file).exists()).isFalse();
    }

    @Test
    void aFolderThatACatalogTookOverIsReadAsTheCatalogHasItAndNotWritten() {
        db.execute("CREATE TABLE byPath (n Int64) ENGINE = IcebergS3(" + S3Server.SHARED.arguments("adopted")
                + "); INSERT INTO byPath VALUES (1)");
        CATALOG.tables()
                .registerTable(
                        TableIdentifier.of("registered", "adopted"),
                        "s3://%s/adopted/metadata/v2.metadata.json".formatted(S3Server.BUCKET));
        db.execute("CREATE TABLE byName ENGINE = " + CATALOG.engine("registered.adopted")
                + "; INSERT INTO byName VALUES (2)");

        assertThat(db.rows("SELECT sum(n) FROM byPath")).containsExactly("3");
        assertThat(db.failure("INSERT INTO byPath VALUES (4)")).hasMessageContaining("A catalog keeps it");
    }
}
