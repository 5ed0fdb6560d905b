package dev.freshet.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileInsertsTest {
    @Test
    void insertsIntoOneFileAtOnceLoseNoRows(@TempDir Path folder, @TempDir Path files) {
        try (TestDatabase db = new TestDatabase(folder, Map.of("user_files_path", files.toString()))) {
            String file = "file('rows.csv', 'CSVWithNames', 'n UInt64')";
            Runnable insert = () -> {
                try (Session session = db.newSession()) {
                    session.execute("INSERT INTO FUNCTION " + file + " SELECT number FROM numbers(100000)");
                }
            };

            Stream.generate(() -> CompletableFuture.runAsync(insert, task -> new Thread(task).start()))
                    .limit(4)
                    .toList()
                    .forEach(CompletableFuture::join);

            assertThat(db.rows("SELECT count(), sum(n) FROM " + file)).containsExactly("400000\t19999800000");
        }
    }
}
