package dev.freshet.context;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.UNKNOWN_SETTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClickHouseSettingsTest {
    @Test
    void justTheDeclaredSettingsAreListedAsHonoured() {
        Map.of(
                        "query-settings.tsv",
                        QuerySettings.GROUP,
                        "format-settings.tsv",
                        QuerySettings.GROUP,
                        "table-settings.tsv",
                        ObjectSettings.TABLE)
                .forEach((file, group) -> {
                    List<String> declared =
                            group.declared().stream().map(Setting::name).toList();
                    for (List<String> line : ClickHouseSettings.lines(file)) {
                        assertThat(line.get(1))
                                .as(line.get(0))
                                .matches(declared.contains(line.get(0)) ? "honoured" : "ignored|fixed");
                    }
                });
    }

    @Test
    void aSettingThatCouldChangeAResultIsTakenOnlyAtItsDefault(@TempDir Path folder) {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("SET extremes = false, insert_quorum = 1, max_threads = 3");
            for (String setting : List.of("extremes = 1", "insert_quorum = 2", "max_memory_usage_for_user = 5")) {
                assertThat(db.failure("SET " + setting))
                        .hasMessageContaining(setting.split(" ", -1)[0])
                        .returns(NOT_IMPLEMENTED, failure -> failure.code());
            }
            assertThat(db.failure("SET max_treads = 3").code()).isEqualTo(UNKNOWN_SETTING);
            assertThat(db.rows("SELECT name, value FROM system.settings WHERE changed ORDER BY name"))
                    .containsExactly("extremes\t0", "insert_quorum\t1", "max_threads\t3");
        }
    }

    @Test
    void aTableDoesNotKeepTheSettingsOfItsStatement(@TempDir Path folder) {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t (x UInt8) ORDER BY x SETTINGS index_granularity = 64, max_threads = 2");
            assertThat(db.rows("SELECT engine_full FROM system.tables WHERE name = 't'"))
                    .containsExactly("MergeTree ORDER BY x SETTINGS index_granularity = 64");
        }
    }

    @Test
    void aReadersLimitDoesNotReachIntoAView(@TempDir Path folder) {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t ORDER BY x AS SELECT number AS x FROM numbers(9)", "SET limit = 2");
            db.stoppedView("v", "AS SELECT x FROM t");
            db.execute("CREATE VIEW w AS SELECT x FROM t");
            assertThat(db.rows("SELECT (SELECT count() FROM v), count() FROM w"))
                    .containsExactly("9\t9");
            assertThat(db.failure("CREATE VIEW u AS SELECT x FROM t SETTINGS limit = 1")
                            .code())
                    .isEqualTo(NOT_IMPLEMENTED);
        }
    }
}
