package dev.freshet.view.refreshable;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.connector.RemoteKind;
import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.incremental.Change;
import dev.freshet.incremental.ChangeRules;
import dev.freshet.incremental.Evaluator;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.LiftSorts;
import dev.freshet.plan.Normalizer;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.view.managed.TransactionEvaluator;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** A run with LOOKBACK. The window is applied to the query's output, so its edge never cuts a group. */
public record TrailingWindow(RunContext run, RefreshClause.Lookback lookback, Instant now) {
    /** @param catchesUp also adds the times between the last that the target has before the window, and the window */
    RunOutcome replace(boolean catchesUp) {
        RunInputs inputs = run.inputs();
        Plan query = run.analyzer().definition(inputs.view());
        Plan.Scan stored = inputs.target().scan();
        Column storedTime = storedTime(inputs.target(), stored, lookback);
        Expression time = asStored(inputs.view(), query, storedTime, lookback);
        Expression wanted = isInside(time);
        if (catchesUp) {
            Object latest = run.write()
                    .transaction()
                    .aggregate(
                            Plans.filter(stored, Expressions.isNotTrue(isInside(storedTime))),
                            AggregateCall.of(Accumulator::max, storedTime));
            wanted = Expressions.call("greater", time, new Expression.Literal(storedTime.type(), latest));
        }
        RunResult last = inputs.last();
        long late = last == null ? 0 : last.lateRows() + (catchesUp ? 0 : lateRows(query, time));
        Plan rows = run.write().transaction().materialize(Plans.filter(query, wanted));
        run.writer().delete(stored, isInside(storedTime));
        return new RunOutcome(inputs.sourceRows(), run.insert(rows, false), late);
    }

    /** Fails if the view has LOOKBACK and another system stores its target. */
    public static void requireLocal(RefreshableView view, TableDefinition target) {
        if (target.isRemote() && view.refresh().lookback() != null) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "LOOKBACK cannot replace a part of the %s table %s"
                            .formatted(target.kind().name(), target.name()));
        }
    }

    static Column storedTime(TableDefinition target, Plan.Scan scan, RefreshClause.Lookback lookback) {
        return scan.columns().get(target.storedColumns().indexOf(target.column(lookback.column())));
    }

    /** Both sides go by the value as the target holds it, or a row at the edge could be doubled or lost. */
    static Expression asStored(RefreshableView view, Plan query, Column stored, RefreshClause.Lookback lookback) {
        Column time = query.columns().get(view.query().columns().indexOf(lookback.column()));
        return Expressions.cast(time, stored.type().orNullIf(time.type().isNullable()));
    }

    static Expression edge(RefreshClause.Lookback lookback, Type type, Instant now) {
        Instant edge = lookback.span().before(now).truncatedTo(ChronoUnit.SECONDS);
        return Types.isDate(type)
                ? new Expression.Literal(Types.DATE32, LocalDate.ofInstant(edge, ZoneOffset.UTC))
                : new Expression.Literal(new Type.DateTime64(0, null), edge);
    }

    private Expression isInside(Expression time) {
        return Expressions.call("greaterOrEquals", time, edge(lookback, time.type(), now));
    }

    /** Counts the rows that have reached the query's groups since the last run, and lie before the window or have no time. */
    private long lateRows(Plan query, Expression time) {
        Expression isOutside = Expressions.isNotTrue(isInside(time));
        Plan plan = LiftSorts.dropped(Normalizer.of(
                Plans.project(query, Map.of(new Column("late", isOutside.type()), isOutside))));
        Expression test = plan.columns().get(0);
        while (!ChangeRules.cover(plan) && plan instanceof Plan.Unary node) {
            test = Expressions.substitute(
                    test,
                    node instanceof Plan.Project project
                            ? project.outputs()
                            : node instanceof Plan.Aggregate groups ? groups.keys() : Map.of());
            plan = node.input();
        }
        SortedMap<Long, TableVersion> seen = requireNonNull(run.inputs().last()).sources();
        if (!ChangeRules.cover(plan)
                || !Expressions.isOn(test, plan)
                || !Plans.scans(plan).stream()
                        .allMatch(scan -> isKnownSince(scan.tableId(), seen.get(scan.tableId())))) {
            return 0;
        }
        Evaluator evaluator = new TransactionEvaluator(run.write());
        Change change = new ChangeRules(
                        scan -> evaluator.change(
                                scan,
                                requireNonNull(seen.get(scan.tableId())),
                                run.write().state().version(scan.tableId())),
                        evaluator)
                .of(plan);
        return (Long) requireNonNull(
                run.write().transaction().aggregate(Plans.filter(change.added(), test), AggregateCall.countRows()));
    }

    private boolean isKnownSince(long tableId, @Nullable TableVersion seen) {
        return seen != null
                && (!(run.write().schema().find(tableId).orElse(null) instanceof TableDefinition table
                                && table.isRemote())
                        || RemoteKind.of(table).descendsFrom(run.write(), table, seen));
    }
}
