package dev.freshet.engine.memory.operator;

import static dev.freshet.plan.Plan.Join.Kind.ANTI;
import static dev.freshet.plan.Plan.Join.Kind.FULL;
import static dev.freshet.plan.Plan.Join.Kind.INNER;
import static dev.freshet.plan.Plan.Join.Kind.SEMI;

import dev.freshet.engine.memory.scalar.ExpressionCompiler;
import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Every kind of join but ASOF. It evaluates the cheaper side first, and the other only for that one's keys, or not at all if it has no rows. */
final class HashJoin implements Producer {
    /** The costs that were worked out in a run, as joins above ask for them again and again. No columns stand for all the rows. */
    private record Costs(Map<List<Integer>, Double> byColumns) {}

    private final Plan.Join.Kind kind;
    private final JoinSide left;
    private final JoinSide right;
    private final List<Integer> leftColumns;
    private final List<Integer> rightColumns;
    private final int leftWidth;

    /** What a pair with equal keys must also meet. */
    private final @Nullable Scalar rest;

    /** The function makes a compiler for expressions on the given columns. */
    HashJoin(
            Plan.Join join,
            Producer leftRows,
            Producer rightRows,
            Function<List<Column>, ExpressionCompiler> compilers) {
        if (join.isAsOf()) {
            throw new Declined("it has an ASOF join");
        }
        JoinCondition condition = new JoinCondition(join, compilers);
        kind = join.kind();
        left = new JoinSide(leftRows, condition.leftKeys, condition.matchesNull);
        right = new JoinSide(rightRows, condition.rightKeys, condition.matchesNull);
        leftColumns = left.columns();
        rightColumns = right.columns();
        leftWidth = leftRows.width();
        rest = condition.rest;
    }

    private boolean givesPairs() {
        return kind != SEMI && kind != ANTI;
    }

    private boolean dropsUnmatched() {
        return kind == INNER || kind == SEMI;
    }

    private int onLeft(int column) {
        return column < leftWidth && kind != FULL ? column : -1;
    }

    /** The right columns of an outer join may be padding, which no lookup finds. */
    private int onRight(int column) {
        return column >= leftWidth && kind == INNER ? column - leftWidth : -1;
    }

    @Override
    public int width() {
        return leftWidth + (givesPairs() ? right.rows().width() : 0);
    }

    @Override
    public double cost(Run run) {
        return costOfKey(run, List.of());
    }

    @Override
    public double costOfKey(Run run, List<Integer> columns) {
        Map<List<Integer>, Double> known = run.keep(this, Costs.class, () -> new Costs(new HashMap<>())).byColumns;
        Double cost = known.get(columns);
        if (cost == null) {
            cost = fromLeft(run, start(run, left, columns, this::onLeft));
            if (dropsUnmatched()) {
                cost = Math.min(cost, fromRight(run, start(run, right, columns, this::onRight)));
            }
            known.put(columns, cost);
        }
        return cost;
    }

    private static double start(Run run, JoinSide side, List<Integer> columns, IntUnaryOperator place) {
        List<Integer> own = Keys.mapped(columns, place);
        return columns.isEmpty()
                ? side.rows().cost(run)
                : own.isEmpty() ? Double.POSITIVE_INFINITY : side.rows().costOfKey(run, own);
    }

    private double fromLeft(Run run, double first) {
        return first == 0 && kind != FULL ? 0 : Math.max(first, right.rows().cost(run, rightColumns, first));
    }

    private double fromRight(Run run, double first) {
        return first == 0 ? 0 : Math.max(first, left.rows().cost(run, leftColumns, first));
    }

    @Override
    public void produce(Run run, @Nullable Keys keys, Consumer<Batch> sink) {
        Keys forLeft = Keys.mapped(keys, this::onLeft);
        Keys forRight = Keys.mapped(keys, this::onRight);
        if (kind == FULL) {
            produceFull(run, sink);
            return;
        }
        double leftCost = left.rows().cost(run, forLeft);
        double rightCost = right.rows().cost(run, forRight);
        if (dropsUnmatched() && rightCost + fromRight(run, rightCost) < leftCost + fromLeft(run, leftCost)) {
            JoinTable table = new JoinTable(right, run.collect(right.rows(), forRight));
            meet(run, table, left, forLeft, rows -> probe(run, rows, table, null, sink));
        } else if (kind == INNER) {
            JoinTable table = new JoinTable(left, run.collect(left.rows(), forLeft));
            meet(
                    run,
                    table,
                    right,
                    forRight,
                    rows -> table.pair(Scalar.project(right.keys(), rows), (probed, held) -> {
                        run.scan(held.length);
                        Batch pairs = table.rows().take(held).beside(probed == null ? rows : rows.take(probed));
                        Producer.emit(rest == null ? pairs : pairs.where(rest.on(pairs)), sink);
                    }));
        } else {
            produceFromLeft(run, forLeft, sink);
        }
    }

    /** Gives the sink the other side's rows that may have a partner in the table. */
    private static void meet(Run run, JoinTable table, JoinSide other, @Nullable Keys given, Consumer<Batch> sink) {
        if (table.rows().size() > 0) {
            Keys partners = other.partnersOf(table.distinctKeys());
            other.rows()
                    .produce(
                            run,
                            other.rows().cost(run, given) < other.rows().cost(run, partners) ? given : partners,
                            sink);
        }
    }

    /** Looks each batch's partners up, until that has cost as much as taking the whole right side once. */
    private void produceFromLeft(Run run, @Nullable Keys keys, Consumer<Batch> sink) {
        List<JoinTable> whole = new ArrayList<>(1);
        double[] spent = {0};
        left.rows().produce(run, keys, rows -> {
            spent[0] += right.rows().cost(run, rightColumns, rows.size());
            if (whole.isEmpty() && spent[0] >= right.rows().cost(run)) {
                whole.add(new JoinTable(right, run.collect(right.rows(), null)));
            }
            JoinTable table = whole.isEmpty()
                    ? new JoinTable(
                            right, run.collect(right.rows(), right.partnersOf(Scalar.project(left.keys(), rows))))
                    : whole.get(0);
            probe(run, rows, table, null, sink);
        });
    }

    private void produceFull(Run run, Consumer<Batch> sink) {
        JoinTable table = new JoinTable(right, run.collect(right.rows(), null));
        long[] matched = new long[table.rows().size()];
        left.rows().produce(run, null, rows -> probe(run, rows, table, matched, sink));
        Batch lonely =
                table.rows().take(LongVector.of(matched, matched.length, null).rowsWhere(false));
        Producer.emit(Batch.nulls(lonely.size(), leftWidth).beside(lonely), sink);
    }

    /** Joins left rows to a table of right ones, and marks those of the right rows that found a partner. */
    private void probe(Run run, Batch rows, JoinTable table, long @Nullable [] rightMatched, Consumer<Batch> sink) {
        LongVector matched;
        if (table.rows().size() == 0) {
            matched = LongVector.constant(0, rows.size(), null);
        } else if (rest == null && !givesPairs()) {
            matched = table.has(Scalar.project(left.keys(), rows));
        } else {
            long[] marks = new long[kind == INNER ? 0 : rows.size()];
            table.pair(Scalar.project(left.keys(), rows), (probed, held) -> {
                run.scan(held.length);
                Batch pairs = (probed == null ? rows : rows.take(probed))
                        .beside(table.rows().take(held));
                int[] passing = rest == null ? null : rest.on(pairs).rowsWhere(true);
                if (kind != INNER) {
                    mark(marks, probed == null ? Batch.range(0, marks.length) : probed, passing);
                }
                mark(rightMatched, held, passing);
                if (givesPairs()) {
                    Producer.emit(passing == null ? pairs : pairs.take(passing), sink);
                }
            });
            matched = LongVector.of(marks, marks.length, null);
        }
        if (kind != INNER) {
            Batch chosen = rows.take(matched.rowsWhere(kind == SEMI));
            Producer.emit(
                    givesPairs()
                            ? chosen.beside(
                                    Batch.nulls(chosen.size(), right.rows().width()))
                            : chosen,
                    sink);
        }
    }

    /** Marks the rows of the pairs that pass. Without a list, all do. */
    private static void mark(long @Nullable [] marks, int[] rows, int @Nullable [] passing) {
        if (marks != null) {
            for (int i = 0; i < (passing == null ? rows : passing).length; i++) {
                marks[rows[passing == null ? i : passing[i]]] = 1;
            }
        }
    }
}
