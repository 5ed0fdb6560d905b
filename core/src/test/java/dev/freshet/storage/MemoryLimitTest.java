package dev.freshet.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.memory.MemoryLimit;
import org.junit.jupiter.api.Test;

class MemoryLimitTest {
    private static final long MIB = 1 << 20;

    @Test
    void byDefaultTheHeapAndDuckDbFitInFourFifthsOfAContainer() {
        assertThat(new MemoryLimit(0, 2000 * MIB, 500 * MIB).forDuckDb()).isEqualTo((1600 - 500 - 128) * MIB);
    }

    @Test
    void aHeapAsLargeAsTheMachineLeavesDuckDbAThird() {
        assertThat(new MemoryLimit(0, 1500 * MIB, 1500 * MIB).forDuckDb()).isEqualTo(400 * MIB);
    }

    @Test
    void aGivenLimitIsSharedUnlessItIsSmall() {
        assertThat(new MemoryLimit(2012 * MIB, 0, 6000 * MIB).forDuckDb()).isEqualTo(1262 * MIB);
        assertThat(new MemoryLimit(200 * MIB, 0, 6000 * MIB).forDuckDb()).isEqualTo(200 * MIB);
    }
}
