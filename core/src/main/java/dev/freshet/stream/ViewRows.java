package dev.freshet.stream;

import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.function.primitive.Term;
import dev.freshet.incremental.Change;
import dev.freshet.incremental.ChangeRules;
import dev.freshet.incremental.RowIdentities;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.util.List;

/** Changed rows of a view of any kind. */
final class ViewRows {
    private ViewRows() {}

    /** The result must have no keyed operator. */
    static ChangedRows of(
            ViewDefinition view, Plan result, RowIdentities identities, ChangeRules rules, boolean appendOnly) {
        RowIdentities.Identified rows = identities.of(result);
        List<Column> values = result.columns();
        List<Column> identity = rows.identity();
        Change change = rules.of(Plans.select(rows.rows(), Lists.concat(values, identity)));
        // A row is new if none had its identity at the offset.
        Plan added = appendOnly
                ? Plans.matching(Plan.Join.Kind.ANTI, change.added(), identity, change.removed(), identity)
                : change.added();
        Expression parts = Expressions.call("tuple", Lists.concat(List.of(Expressions.literal(view.id())), identity));
        Expression rowId = Expressions.apply("id", parts, term -> Term.of(Types.STRING, "md5(CAST($1 AS VARCHAR))"));
        return new ChangedRows(
                appendOnly ? Plans.empty(change.columns()) : change.removed(), added, values, identity, values, rowId);
    }
}
