package dev.freshet.subscription;

import static dev.freshet.error.ErrorCode.AUTHENTICATION_FAILED;
import static dev.freshet.error.ErrorCode.TIMEOUT_EXCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.catalog.State;
import dev.freshet.context.Cancellation;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.storage.commit.Store;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FeedTest {
    private static final long ROOM_FOR_CHANGES = 2000;

    private final Cancellation never = new Cancellation();
    private Store store;
    private Feed feed;
    private long commits;

    @BeforeEach
    void open(@TempDir Path folder) {
        store = new Store(folder, 1L << 30, 0, Clock.systemUTC(), transaction -> {});
        feed = new Feed(store, 0, () -> ROOM_FOR_CHANGES);
    }

    @AfterEach
    void close() {
        store.close();
    }

    /** The basis has other definitions than the store, so each result is outdated at once. */
    private Feed.Query giving(long... values) {
        return last -> {
            List<List<@Nullable Object>> rows = new ArrayList<>();
            for (long value : values) {
                rows.add(List.<@Nullable Object>of(value));
            }
            State state = store.state().withFunction("absent", null).withSequence(++commits);
            return new Answer(new Basis(state, Set.of(), false, state), List.of(), rows, Answer.bytesOf(rows));
        };
    }

    private static Feed.Query failing(ErrorCode code) {
        return last -> {
            throw new QueryException(code, "It failed");
        };
    }

    private History computed(Feed.Query query) {
        return feed.current(query, never);
    }

    @Test
    void aFailedRunEndsTheOtherSubscribersWithoutARunOfTheirOwn() {
        History first = computed(giving(1));
        assertThatThrownBy(() -> computed(failing(TIMEOUT_EXCEEDED))).isInstanceOf(QueryException.class);

        assertThatThrownBy(() -> feed.await(first.step(), giving(2), never)).hasMessageContaining("TIMEOUT_EXCEEDED");
        History anew = feed.current(giving(2), never);
        assertThat(feed.await(anew.step(), giving(2), never).step()).isEqualTo(anew.step());
    }

    @Test
    void oneSubscribersLapsedLoginEndsNoOther() {
        History first = computed(giving(1));
        assertThatThrownBy(() -> computed(failing(AUTHENTICATION_FAILED))).isInstanceOf(QueryException.class);

        assertThatCode(() -> feed.await(first.step(), giving(2), never)).doesNotThrowAnyException();
    }

    @Test
    void keptChangesHaveTheirOwnBudget() {
        History latest = computed(giving(0));
        for (int value = 1; value < 20; value++) {
            latest = computed(giving(value));
        }

        assertThat(latest.recent().stream().mapToLong(Change::bytes).sum()).isBetween(1L, ROOM_FOR_CHANGES);
        assertThat(feed.bytes()).isEqualTo(latest.answer().bytes());
    }

    @Test
    void resultsShareTheRowsThatStay() {
        History first = computed(giving(1, 2));
        History second = computed(giving(1, 3));

        assertThat(second.answer().rows().get(0)).isSameAs(first.answer().rows().get(0));
    }
}
