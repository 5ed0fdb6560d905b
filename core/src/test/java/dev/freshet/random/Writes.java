package dev.freshet.random;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;

/** Statements that change the tables, and leave each with about 10 to 30 rows. */
final class Writes {
    private final Dice dice;

    Writes(Dice dice) {
        this.dice = dice;
    }

    Syntax fill(Table table) {
        return insert(table, 10, 20);
    }

    /** A few changes, often to several tables, so that both sides of a join change at once. */
    List<Step> round() {
        List<Step> steps = new ArrayList<>();
        int percentOfTables = dice.percent(70) ? 85 : 40;
        while (steps.isEmpty()) {
            for (Table table : Table.ALL) {
                for (int chance = percentOfTables; dice.percent(chance); chance = 35) {
                    change(table, steps);
                }
            }
        }
        return steps;
    }

    private void change(Table table, List<Step> steps) {
        int choice = dice.below(100);
        if (choice < 38) {
            steps.add(Step.write(insert(table, 1, 5)));
        } else if (choice < 63) {
            steps.add(Step.write(Text.of("DELETE FROM ? WHERE " + someRows(table), table)));
        } else if (choice < 92) {
            Table.Field field = dice.pick(
                    table.fields().stream().filter(each -> !each.key()).toList());
            String value =
                    field.kind() == Kind.NUMBER && dice.percent(40) ? "(" + field.name() + " + 1) % 5" : value(field);
            steps.add(Step.write(
                    Text.of("UPDATE ? SET " + field.name() + " = " + value + " WHERE " + someRows(table), table)));
        } else if (choice < 97) {
            steps.add(Step.write(Text.of("OPTIMIZE TABLE ? FINAL", table)));
        } else {
            steps.add(
                    choice < 99
                            ? Step.write(Text.of("DELETE FROM ? WHERE 1", table))
                            : new Step(Step.Action.TRUNCATE, table, Step.SHARED));
            if (dice.percent(75)) {
                steps.add(Step.write(fill(table)));
            }
        }
    }

    private Syntax insert(Table table, int least, int most) {
        List<Syntax> rows = dice.several(
                least,
                most,
                () -> Text.of(table.fields().stream().map(this::value).collect(joining(", ", "(", ")"))));
        if (dice.percent(50)) {
            rows.add(dice.pick(rows));
        }
        return Text.of("INSERT INTO ??", table, new Items(" VALUES ", ", ", rows));
    }

    /** A column's type makes a cast needless, and a script is easier to read without. */
    private String value(Table.Field field) {
        return field.type().startsWith("Nullable") && dice.percent(20)
                ? "NULL"
                : field.kind()
                        .literal(dice)
                        .replaceAll("^toDecimal32\\('(.*)'.*", "$1")
                        .replaceAll("^toDate.*('.*').*", "$1");
    }

    /** All rows with one value, so that whole groups and the last partners of a key go. */
    private String someRows(Table table) {
        Table.Field field = dice.pick(table.fields().stream()
                .filter(each -> each.kind() != Kind.ARRAY)
                .toList());
        return field.type().startsWith("Nullable") && dice.percent(20)
                ? field.name() + " IS NULL"
                : field.name() + " = " + field.kind().literal(dice);
    }
}
