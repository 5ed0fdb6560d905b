package dev.freshet.analyze.dictionary;

import dev.freshet.collect.Maps;
import dev.freshet.function.scalar.CompositeFunctions;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.Supplier;

/**
 * The way from each key of a dictionary up to its root, as the rounds of a recursive query. A row is a key, the way so far
 * and the next parent.
 *
 * @param dictionary gives a new plan of the rows at each call
 * @param root is the parent of a key that has none, unless NULL says that
 */
public record Hierarchy(Supplier<DictionaryRows> dictionary, String parent, Expression root) {
    /** ClickHouse follows no more parents than this. */
    public static final int MAX_DEPTH = 1000;

    private static final Type WAY = new Type.Array(Types.UINT64);

    public Plan first() {
        DictionaryRows rows = dictionary.get();
        Expression key = rows.columns().get(0);
        return round(rows.table(), key, Expressions.call("array", key), rows.column(parent));
    }

    /** A parent that the dictionary lacks ends the way, and is part of it. */
    public Plan step(Plan last) {
        Column way = last.columns().get(1);
        Column next = last.columns().get(2);
        DictionaryRows rows = dictionary.get();
        Expression found = rows.keyed().find(List.of(next), List.of(rows.column(parent)));
        Expression step = Expressions.call("assumeNotNull", next);
        // ClickHouse's answer for a cycle depends on the other keys of the block.
        Expression guard = Expressions.call(
                "throwIf",
                Expressions.call("has", way, step),
                Expressions.literal("The dictionary's hierarchy has a cycle"));
        return round(
                Plans.filter(last, Expressions.call("isNotNull", next)),
                last.columns().get(0),
                Expressions.call("arrayPushBack", way, Expressions.call("plus", step, guard)),
                Expressions.field(Expressions.apply("orNulls", found, CompositeFunctions::orNulls), 0));
    }

    private Plan round(Plan input, Expression key, Expression way, Expression next) {
        Type nullable = Types.UINT64.orNull();
        return Plans.project(
                input,
                Maps.zip(
                        List.of(new Column("key", Types.UINT64), new Column("way", WAY), new Column("next", nullable)),
                        List.of(key, Expressions.cast(way, WAY), Expressions.cast(unlessRoot(next), nullable))));
    }

    private Expression unlessRoot(Expression key) {
        return root.type().isNullable() ? key : Expressions.call("nullIf", key, root);
    }

    /** Finds a tuple of the key's whole way among the rows of all the rounds, or NULL. */
    public static Expression find(Plan rounds, Expression key) {
        Column way = rounds.columns().get(1);
        return new KeyedRows(rounds, rounds.columns().subList(0, 1), List.of(), Expressions.call("length", way), true)
                .find(List.of(key), List.of(way));
    }
}
