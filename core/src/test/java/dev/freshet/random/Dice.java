package dev.freshet.random;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The seeded source of every choice. It also notes which operators were chosen. */
public final class Dice {
    private final Random random;
    private final Set<String> used = new TreeSet<>();

    public Dice(long seed) {
        // The first draws of neighbouring seeds are alike, unless the seeds are scattered.
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    public int below(int bound) {
        return random.nextInt(bound);
    }

    public int between(int least, int most) {
        return least + below(most - least + 1);
    }

    public boolean percent(int chance) {
        return below(100) < chance;
    }

    public <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    public String pick(String... choices) {
        return pick(List.of(choices));
    }

    public <T> List<T> several(int least, int most, Supplier<T> maker) {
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
