package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Runs the example at the top of each connector's page, on this test's servers. */
class ManualIT extends LakeTest {
    private void run(String page, UnaryOperator<String> onOurServers) throws IOException {
        String text = Files.readString(Path.of("../docs", page));
        db.execute(onOurServers.apply(text.replaceFirst("(?s).*?```sql\n(.*?)```.*", "$1")
                .replace("'lake/", "'" + SparkServer.WAREHOUSE + "/manual/")));
    }

    @Test
    void iceberg() throws IOException {
        run("iceberg.md", UnaryOperator.identity());
        assertThat(db.rows("SELECT * FROM daily ORDER BY day")).containsExactly("2026-03-01\t19.99", "2026-04-01\t5");
    }

    @Test
    void kafka() throws IOException {
        KafkaBroker broker = KafkaBroker.shared();
        String topic = broker.newTopic(1);
        run("kafka.md", sql -> sql.replace("localhost:9092", broker.address()).replace("'clicks'", "'" + topic + "'"));
        db.awaitRows("SELECT * FROM pages", "/home\t2");
    }

    @Test
    void spark() throws IOException {
        run("spark.md", sql -> sql.replace("sc://127.0.0.1:15002", SparkServer.SHARED.remote()));
        assertThat(db.rows("SELECT count(), sum(sales) FROM by_shop")).containsExactly("10\t1000");
    }
}
