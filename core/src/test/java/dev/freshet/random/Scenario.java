package dev.freshet.random;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Several queries that share one history, which spreads its cost. The settings hold for every statement. */
record Scenario(Memory memory, List<String> settings, List<Step> steps) {
    static final int QUERIES = 10;

    /** What becomes of the arrangements. */
    enum Memory {
        ON,
        OFF,
        DROPPED
    }

    static Scenario generate(long seed, Tally tally) {
        Dice dice = new Dice(seed);
        List<String> settings = Stream.of("join_use_nulls", "group_by_use_nulls")
                .filter(setting -> dice.percent(35))
                .toList();
        Writes writes = new Writes(dice);
        List<Step> steps = new ArrayList<>();
        Table.ALL.forEach(table -> steps.add(Step.write(writes.fill(table))));
        List<QueryGenerator.Generated> queries = new ArrayList<>();
        for (int i = 1; i <= QUERIES; i++) {
            QueryGenerator.Generated query = new QueryGenerator(dice, "v" + i).generate();
            settings.forEach(dice::use);
            dice.use("depth " + query.view().depth());
            dice.takeUsed().forEach(tally::countOperator);
            queries.add(query);
            steps.add(new Step(Step.Action.CREATE, query.view(), query.view().name()));
        }
        for (int round = dice.between(1, 3); round > 0; round--) {
            steps.addAll(writes.round());
            queries.forEach(query -> meanwhile(query.view(), dice, steps));
        }
        steps.addAll(writes.round());
        queries.forEach(query -> atLast(query, dice, steps));
        Memory memory =
                List.of(Memory.OFF, Memory.ON, Memory.DROPPED, Memory.ON).get((int) (seed % 4));
        return new Scenario(
                memory, settings.stream().map(setting -> setting + " = 1").toList(), withMemory(steps, memory, dice));
    }

    /** A read brings a view into memory, so that it follows the history there. */
    private static List<Step> withMemory(List<Step> steps, Memory memory, Dice dice) {
        List<Step> all = new ArrayList<>();
        for (Step step : steps) {
            all.add(step);
            if (memory != Memory.OFF && step.action() == Step.Action.CREATE && dice.percent(70)) {
                all.add(new Step(Step.Action.READ, step.subject(), step.owner()));
            }
            if (memory == Memory.DROPPED && dice.percent(8)) {
                all.add(Step.write(Text.of("SYSTEM DROP ARRANGEMENTS")));
            }
        }
        return all;
    }

    /** A wrong refresh needs no read of its own: what it stored stays wrong for later ones. */
    private static void meanwhile(Named view, Dice dice, List<Step> steps) {
        if (dice.percent(20)) {
            steps.add(new Step(Step.Action.READ, view, view.name()));
        }
        for (Named each : Named.views(view)) {
            int choice = dice.below(100);
            if (choice < 35) {
                Step.Action action =
                        choice < 29 ? Step.Action.REFRESH : choice < 32 ? Step.Action.REBUILD : Step.Action.OPTIMIZE;
                steps.add(new Step(action, each, view.name()));
            }
        }
    }

    private static void atLast(QueryGenerator.Generated query, Dice dice, List<Step> steps) {
        Named view = query.view();
        List<Step> own = new ArrayList<>();
        for (Named under : Named.views(view.definition())) {
            if (dice.percent(25)) {
                own.add(new Step(Step.Action.REFRESH, under, view.name()));
            }
        }
        Stream.of(Step.Action.READ, Step.Action.REFRESH, Step.Action.READ)
                .forEach(action -> own.add(new Step(action, view, view.name())));
        query.nearMatches()
                .forEach(match ->
                        own.add(dice.below(own.size() + 1), new Step(Step.Action.REWRITE, match, view.name())));
        steps.addAll(own);
    }

    Scenario keeping(Predicate<Step> keep) {
        return new Scenario(memory, settings, steps.stream().filter(keep).toList());
    }

    /** A step on a view goes with the view. */
    Scenario replace(Syntax old, Syntax replacement) {
        List<Step> replaced = new ArrayList<>();
        for (Step step : steps) {
            if (!(old instanceof Named && step.subject().equals(old))) {
                replaced.add(new Step(step.action(), step.subject().replace(old, replacement), step.owner()));
            }
        }
        return new Scenario(memory, settings, replaced);
    }
}
