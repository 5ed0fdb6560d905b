package dev.freshet.random;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Makes a failing scenario smaller for as long as it fails in the same way. */
final class Shrinker {
    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("freshet.shrinkSeconds", 90));

    private final Function<Scenario, List<Failure>> trial;
    private final long start = System.nanoTime();
    private Scenario scenario;
    private Failure failure;

    private Shrinker(Scenario scenario, Failure failure, Function<Scenario, List<Failure>> trial) {
        this.scenario = scenario;
        this.failure = failure;
        this.trial = trial;
    }

    static Failure shrink(Scenario scenario, Failure failure, Function<Scenario, List<Failure>> trial) {
        Shrinker shrinker = new Shrinker(scenario, failure, trial);
        shrinker.dropOtherQueries();
        Scenario before;
        do {
            before = shrinker.scenario;
            shrinker.dropUnreadTables();
            shrinker.dropSteps();
            shrinker.simplify(step -> !step.isShared());
            shrinker.dropUnreadTables();
            shrinker.simplify(Step::isShared);
            shrinker.dropSettings();
        } while (!shrinker.scenario.equals(before));
        return shrinker.failure;
    }

    /** One may have to stay, if its view is the one that answered the query. */
    private void dropOtherQueries() {
        if (!adopt(scenario.keeping(step -> step.isShared() || step.owner().equals(failure.owner())))) {
            for (String owner : scenario.steps().stream()
                    .filter(step -> !step.isShared())
                    .map(Step::owner)
                    .distinct()
                    .toList()) {
                adopt(scenario.keeping(step -> !step.owner().equals(owner)));
            }
        }
    }

    private void dropUnreadTables() {
        for (Table table : Table.ALL) {
            adopt(scenario.keeping(
                    step -> !step.isShared() || step.subject().subtrees().noneMatch(table::equals)));
        }
    }

    private void dropSteps() {
        for (int i = scenario.steps().size() - 1; i >= 0; i--) {
            adopt(new Scenario(scenario.memory(), scenario.settings(), Syntax.without(scenario.steps(), i)));
        }
    }

    private void dropSettings() {
        for (int i = scenario.settings().size() - 1; i >= 0; i--) {
            adopt(new Scenario(scenario.memory(), Syntax.without(scenario.settings(), i), scenario.steps()));
        }
    }

    /** Goes from the top down, since a column can go only after its readers have. */
    private void simplify(Predicate<Step> which) {
        int position = 0;
        while (hasTime()) {
            Optional<Syntax> next = scenario.steps().stream()
                    .filter(which)
                    .flatMap(step -> step.subject().subtrees())
                    .distinct()
                    .skip(position)
                    .findFirst();
            if (next.isEmpty()) {
                return;
            }
            Syntax piece = next.get();
            if (piece.simpler().stream().noneMatch(simpler -> adopt(scenario.replace(piece, simpler)))) {
                position++;
            }
        }
    }

    private boolean adopt(Scenario smaller) {
        if (smaller.equals(scenario) || !hasTime()) {
            return false;
        }
        Optional<Failure> again =
                trial.apply(smaller).stream().filter(this::isAlike).findFirst();
        again.ifPresent(found -> {
            scenario = smaller;
            failure = found;
        });
        return again.isPresent();
    }

    /** An error's first line is its code. Shrinking makes invalid statements, whose errors must not pass for the original. */
    private boolean isAlike(Failure other) {
        return other.symptom() == failure.symptom()
                && other.owner().equals(failure.owner())
                && (other.symptom() != Failure.Symptom.ERROR
                        || other.detail()
                                .lines()
                                .findFirst()
                                .equals(failure.detail().lines().findFirst()));
    }

    private boolean hasTime() {
        return System.nanoTime() - start < PATIENCE.toNanos();
    }
}
