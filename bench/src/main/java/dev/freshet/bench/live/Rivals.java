package dev.freshet.bench.live;

import dev.freshet.bench.harness.Answers;
import dev.freshet.bench.harness.HttpDatabase;
import dev.freshet.bench.harness.Timing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** Both databases, with the same rows. */
record Rivals(HttpDatabase freshet, HttpDatabase clickHouse, Shop shop, AtomicLong literals) {
    /** Each workload is repeated only this often, after one round that is not counted. */
    static final int ROUNDS = 11;

    long literal() {
        return literals.incrementAndGet();
    }

    /** Each side runs its query, and the answers must be equal. Gives Freshet's time and then ClickHouse's. */
    double[] reads(String ours, String theirs) {
        List<String> answers = new ArrayList<>();
        double[] times = {
            Timing.millis(() -> answers.add(freshet.execute(ours))),
            Timing.millis(() -> answers.add(clickHouse.execute(theirs)))
        };
        Answers.requireSame(ours, answers.get(0), answers.get(1));
        return times;
    }

    /** Of some settings for a query, those with which ClickHouse is quickest. */
    String fastest(LongFunction<String> query, int trials, String... settings) {
        double[] times = Timing.medians(
                0,
                trials,
                round -> Arrays.stream(settings)
                        .mapToDouble(each -> Timing.millis(clickHouse, query.apply(literal()) + each))
                        .toArray());
        return settings[
                IntStream.range(0, times.length)
                        .boxed()
                        .min(Comparator.comparingDouble(i -> times[i]))
                        .orElseThrow()];
    }
}
