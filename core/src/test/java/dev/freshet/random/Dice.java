package dev.freshet.random;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The seeded source of every choice. It also notes which operators were chosen. */
final class Dice {
    private final Random random;
    private final Set<String> used = new TreeSet<>();

    Dice(long seed) {
        // The first draws of neighbouring seeds are alike, unless the seeds are scattered.
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    int between(int least, int most) {
        return least + below(most - least + 1);
    }

    boolean percent(int chance) {
        return below(100) < chance;
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    String pick(String... choices) {
        return pick(List.of(choices));
    }

    <T> List<T> several(int least, int most, Supplier<T> maker) {
        return new ArrayList<>(
                Stream.generate(maker).limit(between(least, most)).toList());
    }

    String use(String operator) {
        used.add(operator);
        return operator;
    }

    /** The operators used since the last call. */
    List<String> takeUsed() {
        List<String> operators = List.copyOf(used);
        used.clear();
        return operators;
    }
}
