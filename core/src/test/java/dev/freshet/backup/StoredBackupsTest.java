package dev.freshet.backup;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.StoredFolders;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Backups and dropped tables that earlier builds wrote. No release may change this test. */
class StoredBackupsTest extends BackupTestBase {
    @Test
    void aChainRestores() throws IOException {
        StoredFolders.unpack("format-2-backups", files());
        db.execute("DROP DATABASE d", "RESTORE ALL FROM File('second')", "RESTORE DATABASE part FROM File('third')");
        assertRows("SELECT id, hex(note) FROM shop.orders", "2\t74776F", "3\tFF", "4\t666F7572");
        assertRows("SELECT id, hex(note) FROM part.orders", "2\t74776F", "3\tFF", "4\t6E6577");
        assertRows("SELECT total, (SELECT sum(n) FROM part.counted) FROM part.total", "9\t4");
    }

    @Test
    void droppedTablesComeBack() throws IOException {
        StoredFolders.unpack("format-2-backups", files());
        try (TestDatabase stored = open("files/database")) {
            stored.execute(
                    "CREATE DATABASE shop",
                    "UNDROP TABLE shop.orders",
                    "UNDROP TABLE shop.total",
                    "UNDROP TABLE shop.counted");
            assertThat(stored.rows("SELECT total, (SELECT sum(n) FROM shop.counted) FROM shop.total"))
                    .containsExactly("9\t4");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"format-1", "format-1-strings"})
    void formatOneRestoresInPartsAndServesAsABase(String name) throws IOException {
        StoredFolders.unpack(name, files().resolve("old"));
        try (TestDatabase whole = open("whole");
                TestDatabase later = open("later")) {
            whole.execute(
                    "SYSTEM STOP EXTERNAL WRITES",
                    "RESTORE ALL FROM File('old')",
                    "BACKUP ALL TO File('next') SETTINGS base_backup = File('old')",
                    "RESTORE DATABASE default AS copy FROM File('old')");
            later.execute("SYSTEM STOP EXTERNAL WRITES", "RESTORE ALL FROM File('next')");
            List<String> tables = whole.rows(
                    "SELECT name FROM system.tables WHERE database = 'copy' AND engine IN ('MergeTree', 'Memory', 'MaterializedView') AND name NOT LIKE '.inner%' AND create_table_query NOT LIKE '%REFRESH%'");
            assertThat(tables).isNotEmpty();
            for (String table : tables) {
                String query = "SELECT * FROM %s.`" + table + "`";
                assertThat(whole.rows(query.formatted("default")))
                        .as(table)
                        .containsExactlyInAnyOrderElementsOf(whole.rows(query.formatted("copy")))
                        .containsExactlyInAnyOrderElementsOf(later.rows(query.formatted("default")));
            }
        }
    }

    @Test
    void everyLocalKindOfObjectComesFromFormatOne() throws IOException {
        StoredFolders.unpack("format-1-objects", files().resolve("old"));
        StoredFolders.unpack("format-1-objects", folder.resolve("opened"));
        String restore = "RESTORE DATABASE default AS copy EXCEPT TABLES lake, queue FROM File('old')";
        assertFails(restore, BAD_ARGUMENTS, "nightly");
        db.execute("CREATE WORKLOAD nightly");
        assertThat(warnings(restore)).singleElement().asString().startsWith("default.of_view was left out");
        try (TestDatabase opened = open("opened")) {
            for (String name : List.of("merged", "direct", "managed", "orders", "total")) {
                assertRows(
                        "SELECT * FROM copy." + name,
                        opened.rows("SELECT * FROM " + name).toArray(String[]::new));
            }
            for (String name : List.of("arrivals", "changes")) {
                assertRows(
                        "SELECT change$action, id FROM copy." + name,
                        opened.rows("SELECT change$action, id FROM " + name).toArray(String[]::new));
            }
        }
    }

    @Test
    void aMirrorsTablesComeAsOrdinaryOnesUnlessTheyLackRows() throws IOException {
        StoredFolders.unpack("format-2-mirror", files().resolve("old"));
        assertFails("RESTORE DATABASE shop FROM File('old')", CANNOT_READ_ALL_DATA, "shop.terms");
        db.execute(
                "RESTORE DATABASE shop EXCEPT TABLES terms FROM File('old')", "DELETE FROM shop.orders WHERE id = 1");
        assertRows("SELECT id, (SELECT count() FROM system.mirrors) FROM shop.orders", "2\t0");
    }
}
