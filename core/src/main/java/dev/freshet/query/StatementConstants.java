package dev.freshet.query;

import dev.freshet.engine.memory.operator.Program;
import dev.freshet.engine.memory.operator.Run;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.BlockConversion;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.memory.SnapshotInputs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Evaluates a statement's constant expressions for the matching of views, in memory where that is possible. */
public final class StatementConstants {
    private final Snapshot snapshot;
    private final Map<Expression, Optional<Expression.Literal>> known = new HashMap<>();

    public StatementConstants(Snapshot snapshot) {
        this.snapshot = snapshot;
    }

    /** A failure leaves the snapshot usable. */
    public Optional<Expression.Literal> evaluate(Expression constant) {
        return constant instanceof Expression.Literal literal
                ? Optional.of(literal)
                : known.computeIfAbsent(constant, this::compute);
    }

    private Optional<Expression.Literal> compute(Expression constant) {
        Plan row = new Plan.Project(Plans.SINGLE_ROW, Map.of(new Column("value", constant.type()), constant));
        Run.Inputs inputs = new SnapshotInputs(snapshot, scan -> {
            throw new Declined("it reads a table");
        });
        try {
            LongForm.of(constant.type());
            Batch value = new Program().run(row, new Run(inputs, new Run.Limits(16, 16, 4), snapshot.cancellation()));
            return Optional.of(new Expression.Literal(
                    constant.type(),
                    BlockConversion.toBlock(value, List.of(constant.type()), 0, 1)
                            .get(0, 0)));
        } catch (Declined declined) {
            return Optional.empty();
        }
    }
}
