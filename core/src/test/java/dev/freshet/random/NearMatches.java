package dev.freshet.random;

import java.util.ArrayList;
import java.util.List;

/** Queries on tables that resemble a view. Some can be answered from it, and others only seem so. */
final class NearMatches {
    private final Dice dice;
    private final Expressions expressions;
    private final Aggregates aggregates;

    NearMatches(Dice dice) {
        this.dice = dice;
        expressions = new Expressions(dice);
        aggregates = new Aggregates(dice);
    }

    Select of(Grouping view) {
        List<Value> keys = keys(view);
        List<Syntax> having = dice.percent(50) && keys.equals(view.keys()) ? view.having() : List.of();
        String modifier = keys.isEmpty() || dice.percent(50) ? "" : view.modifier();
        return new Grouping(view.from(), filter(view), keys, modifier, aggregates(view), having).select();
    }

    private List<Syntax> filter(Grouping view) {
        List<Syntax> filter = new ArrayList<>(view.where());
        int choice = dice.below(10);
        if (choice < 3 && !view.keys().isEmpty()) {
            filter.add(Text.of(expressions.test(dice.pick(view.keys()))));
        } else if (choice == 3) {
            filter.add(Text.of(expressions.condition(view.from().scope())));
        } else if (choice == 4 && !filter.isEmpty()) {
            filter.remove(dice.below(filter.size()));
        }
        return filter;
    }

    private List<Value> keys(Grouping view) {
        if (dice.percent(30)) {
            return view.keys();
        }
        List<Value> keys = new ArrayList<>();
        for (Value key : view.keys()) {
            if (dice.percent(65)) {
                keys.add(dice.percent(50) ? key : expressions.coarser(key));
            }
        }
        if (dice.percent(10)) {
            keys.add(expressions.scalar(view.from().scope()));
        }
        return keys.stream().distinct().toList();
    }

    private List<Value> aggregates(Grouping view) {
        List<Value> chosen = dice.several(1, 3, () -> dice.pick(view.aggregates()));
        int choice = dice.below(10);
        if (choice == 0) {
            chosen.add(aggregates.any(view.from().scope()));
        } else if (choice == 1) {
            chosen.add(new Value("count()", Kind.NUMBER));
        } else if (choice == 2 && !view.keys().isEmpty()) {
            chosen.add(dice.pick(view.keys()).in(dice.pick("uniqExact($)", "count($)"), Kind.NUMBER));
        } else if (choice == 3) {
            // The same argument under another function: avg holds a sum, but a sum holds no avg.
            String call = chosen.get(0).sql();
            chosen.add(new Value(
                    call.startsWith("avg(") ? call.replaceFirst("avg", "sum") : call.replaceFirst("^sum\\(", "avg("),
                    Kind.FLOAT));
        }
        return chosen.stream().distinct().toList();
    }
}
