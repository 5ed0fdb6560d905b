package dev.freshet.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.kafka.client.KafkaReader;
import dev.freshet.kafka.client.KafkaReader.Partition;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** On a real broker, these cases would each take a term of 45 seconds, or a coordinator that is down. */
class ClaimsTest {
    private static final Partition PARTITION = new Partition("topic", "id", 0);

    private int commits;
    private boolean isDown;
    private final KafkaReader reader = (KafkaReader) Proxy.newProxyInstance(
            KafkaReader.class.getClassLoader(), new Class<?>[] {KafkaReader.class}, (proxy, method, arguments) -> {
                if (isDown) {
                    throw new QueryException(ErrorCode.ABORTED, "The group does not answer");
                }
                if (method.getName().equals("commitToGroup")) {
                    commits++;
                }
                return Map.of();
            });

    private static Claims started(Duration term) {
        Claims claims = new Claims(term, new ConsumerStatus("consumer", Clock.systemUTC()));
        claims.start("member");
        return claims;
    }

    @Test
    void aClaimThatHasLapsedIsNotRenewedUntilTheConsumerStartsAgain() throws InterruptedException {
        Duration term = Duration.ofSeconds(1);
        Claims claims = started(term);
        assertThat(claims.renew(reader, Map.of(PARTITION, 1L))).isTrue();
        Thread.sleep(term.toMillis() + 10);

        assertThat(claims.renew(reader, Map.of(PARTITION, 2L))).isFalse();
        assertThat(commits).isEqualTo(1);

        claims.start("member");
        assertThat(claims.renew(reader, Map.of(PARTITION, 2L))).isTrue();
        assertThat(commits).isEqualTo(2);
    }

    @Test
    void theFirstLookAfterEachStartNeedsAnAnswer() {
        Claims claims = started(Duration.ofMinutes(1));
        assertThat(claims.look(reader, List.of(PARTITION))).isEmpty();
        isDown = true;
        assertThat(claims.look(reader, List.of(PARTITION))).isEmpty();

        claims.start("member");

        assertThatThrownBy(() -> claims.look(reader, List.of(PARTITION))).hasMessageContaining("does not answer");
    }

    @Test
    void restoredOffsetsFollowClaimsOnlyInPartitionsThatWereReadSince() {
        Map<String, String> marks = Map.of("#unclaimed", "", "id/0", "5", "id/0/claimed", "", "id/1", "5");

        assertThat(Offsets.followsClaims(marks, PARTITION)).isTrue();
        assertThat(Offsets.followsClaims(marks, new Partition("topic", "id", 1)))
                .isFalse();
    }
}
