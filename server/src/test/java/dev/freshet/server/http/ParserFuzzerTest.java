package dev.freshet.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Replays what Jazzer has found, and plays a few seeded mutations. */
class ParserFuzzerTest {
    private static final int MUTATIONS = 3000;

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void damagedInputGivesOnlyCodedErrors(ParserFuzzer.Target target) throws IOException {
        Random random = new Random(1);
        List<byte[]> seeds = ParserFuzzer.seeds(target);
        int accepted = 0;
        for (int i = 0; i < MUTATIONS; i++) {
            byte[] bytes = seeds.get(random.nextInt(seeds.size())).clone();
            if (bytes.length > 0) {
                bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            }
            accepted += ParserFuzzer.accepts(
                            target,
                            Arrays.copyOf(bytes, i % 4 == 0 ? random.nextInt(bytes.length + 1) : bytes.length),
                            folder)
                    ? 1
                    : 0;
        }
        assertThat(accepted).isStrictlyBetween(0, MUTATIONS);
    }
}
