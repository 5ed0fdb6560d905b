package dev.freshet.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TurnsTest {
    @Test
    void requestsThatNeverEndKeepNobodyOut() throws InterruptedException {
        Turns turns = new Turns();
        List<Turns.Turn> taken = new ArrayList<>();
        for (int i = 0; i < 3 * Runtime.getRuntime().availableProcessors(); i++) {
            taken.add(turns.take());
        }
        taken.forEach(Turns.Turn::close);

        assertThat(turns.take()).isNotIn(taken);
    }
}
