package dev.freshet.engine.memory.scalar;

import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.KeyTable;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.type.Types;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Supplier;

/** Subqueries as values. One that uses a column of the query around it is declined when it runs. */
final class SubqueryValues {
    private SubqueryValues() {}

    /** @param sought are the values that IN looks for */
    static Scalar of(Expression.Subquery subquery, List<Scalar> sought, ExpressionCompiler.Services services) {
        Plan query = subquery.query();
        if (subquery.kind() == Expression.Subquery.Kind.EXISTS) {
            return new Scalar(
                    Types.BOOL,
                    rows -> LongVector.constant(
                            Math.min(1, services.subquery(query).size()), rows.size(), null));
        }
        if (query.columns().size() != 1) {
            throw Coercions.unsupported("a subquery of several columns");
        }
        Scalar column = Scalar.column(LongForm.of(query.columns().get(0).type()), 0);
        if (subquery.kind() == Expression.Subquery.Kind.IN) {
            List<Scalar> sides = Coercions.unify(List.of(sought.get(0), column));
            return in(sides.get(0).asKey(), sides.get(1).asKey(), () -> services.subquery(query));
        }
        return new Scalar(column.type(), rows -> {
            Batch found = services.subquery(query);
            if (found.size() > 1) {
                throw new Declined("a subquery has several rows");
            }
            return found.size() == 0
                    ? LongVector.nulls(rows.size())
                    : found.column(0).repeat(rows.size());
        });
    }

    private static Scalar in(Scalar sought, Scalar member, Supplier<Batch> query) {
        IdentityHashMap<Batch, KeyTable> sets = new IdentityHashMap<>(1);
        return new Scalar(Types.BOOL, rows -> {
            Batch members = query.get();
            if (members.size() == 0) {
                return LongVector.constant(0, rows.size(), null);
            }
            KeyTable set = sets.get(members);
            if (set == null) {
                LongVector values = member.on(members);
                if (values.areNull().rowsWhere(true).length > 0) {
                    throw Coercions.unsupported("IN on a subquery that has NULL");
                }
                set = new KeyTable(1);
                set.add(Batch.of(members.size(), List.of(values)));
                sets.clear();
                sets.put(members, set);
            }
            return Comparisons.isIn(sought.on(rows), set);
        });
    }
}
