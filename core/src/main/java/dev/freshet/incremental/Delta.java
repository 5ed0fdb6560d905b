package dev.freshet.incremental;

import dev.freshet.collect.Lists;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Gathers the terms of a change. Each has at least the change's columns. Empty ones fold away. */
final class Delta {
    private final List<Column> columns;
    private final Column sign = new Column("sign", Types.INT64);
    private final List<Plan> terms = new ArrayList<>();
    private boolean adds;
    private boolean removes;

    Delta(List<Column> columns) {
        this.columns = columns;
    }

    Delta add(Plan rows) {
        return term(rows, Change.PLUS, true, false);
    }

    Delta remove(Plan rows) {
        return term(rows, Change.MINUS, false, true);
    }

    /** Rows that come from the other change's delta, and still have its sign. */
    Delta like(Change source, Plan rows) {
        return term(rows, source.sign(), source.adds(), source.removes());
    }

    Delta term(Plan rows, Expression signs, boolean anyAdded, boolean anyRemoved) {
        if (!Plans.isEmpty(rows)) {
            Map<Column, Expression> outputs = Plans.identity(columns);
            outputs.put(sign, signs);
            terms.add(Plans.project(rows, outputs));
            adds |= anyAdded;
            removes |= anyRemoved;
        }
        return this;
    }

    Change change(Plan before, Plan after, Plan kept) {
        return new Change(
                Plans.select(before, columns),
                Plans.select(after, columns),
                Plans.select(kept, columns),
                Plans.union(Lists.concat(columns, List.of(sign)), terms),
                adds,
                removes);
    }
}
