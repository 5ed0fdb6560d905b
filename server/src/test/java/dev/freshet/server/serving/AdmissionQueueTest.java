package dev.freshet.server.serving;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdmissionQueueTest {
    @Test
    void requestsThatNeverEndKeepNobodyOut() throws InterruptedException {
        AdmissionQueue admission = new AdmissionQueue();
        List<AdmissionQueue.Permit> taken = new ArrayList<>();
        for (int i = 0; i < 3 * Runtime.getRuntime().availableProcessors(); i++) {
            taken.add(admission.take());
        }
        taken.forEach(AdmissionQueue.Permit::close);

        assertThat(admission.take()).isNotIn(taken);
    }
}
