package dev.freshet.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replays what Jazzer has found, and plays a few seeded mutations. */
class ParserFuzzerTest {
    private static final int MUTATIONS = 3000;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT k..1",
                "SELECT trim(k..1)",
                "CREATE TABLE t (a Int8 CODEC(k..1))",
                "SELECT 1::AggregateFunction(f(k..1))"
            })
    void statementsThatJazzerFoundAreRefused(String sql) throws IOException {
        assertThat(ParserFuzzer.accepts(ParserFuzzer.Target.SQL, sql.getBytes(UTF_8), folder))
                .isFalse();
    }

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
