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
    static ChangedRows of(ViewDefinition view, Plan result, RowIdentities identities, ChangeRules rules) {
        RowIdentities.Identified rows = identities.of(result);
        Change change = rules.of(Plans.select(rows.rows(), Lists.concat(result.columns(), rows.identity())));
        return changed(view, change.removed(), change.added(), result.columns(), rows.identity());
    }

    /** All the result's rows, as added or else as removed. */
    static ChangedRows all(ViewDefinition view, Plan result, RowIdentities identities, boolean asAdded) {
        RowIdentities.Identified rows = identities.of(result);
        Plan none = Plans.empty(rows.rows().columns());
        return changed(
                view, asAdded ? none : rows.rows(), asAdded ? rows.rows() : none, result.columns(), rows.identity());
    }

    private static ChangedRows changed(
            ViewDefinition view, Plan removed, Plan added, List<Column> values, List<Column> identity) {
        Expression parts = Expressions.call("tuple", Lists.concat(List.of(Expressions.literal(view.id())), identity));
        Expression rowId = Expressions.apply("id", parts, term -> Term.of(Types.STRING, "md5(CAST($1 AS VARCHAR))"));
        return new ChangedRows(removed, added, values, identity, values, rowId);
    }
}
