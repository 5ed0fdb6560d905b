package dev.freshet.random;

import java.util.List;

/** An aggregating query in parts, so that near matches can be derived from it. The modifier is ROLLUP, CUBE or empty. */
record Grouping(
        From from, List<Syntax> where, List<Value> keys, String modifier, List<Value> aggregates, List<Syntax> having) {
    private static final int USUAL_GROUPS = 12;

    Select select() {
        List<Syntax> keyList = keys.stream().map(Value::syntax).toList();
        Syntax groupBy = modifier.isEmpty()
                ? new Items(" GROUP BY ", ", ", keyList)
                : Text.of(" GROUP BY " + modifier + "(?)", new Items("", ", ", keyList));
        Syntax clauses = Text.of("???", from.where(where), groupBy, Items.conjuncts(" HAVING ", having));
        return Select.of(Value.concat(keys, aggregates), clauses, keys.isEmpty() ? 1 : USUAL_GROUPS);
    }
}
