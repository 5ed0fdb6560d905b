package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.scalar.ExpressionCompiler;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.PruneColumns;
import dev.freshet.type.Type;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Compiles plans for the memory engine, and runs them. A node is compiled once, so a program that is kept can run its plans again on other
 * inputs. It is for one thread at a time.
 */
public final class Program {
    private final IdentityHashMap<Plan, Producer> compiled = new IdentityHashMap<>();
    private final IdentityHashMap<Plan, Gathering> subqueries = new IdentityHashMap<>();
    private final Compiler compiler = new Compiler();
    private final @Nullable Meter meter;
    private @Nullable Run current;

    public Program() {
        this(null);
    }

    /** A meter is told what each node does. */
    public Program(@Nullable Meter meter) {
        this.meter = meter;
    }

    /** All the plan's rows, with every value computed. Shared parts are computed once for all the plans of a run. */
    public Batch run(Plan plan, Run run) {
        current = run;
        try {
            return run.collect(compile(plan), null).computed();
        } catch (ArithmeticException overflow) {
            throw Declined.outOfRange();
        } finally {
            current = null;
        }
    }

    /** A compiler for expressions on the columns. Outside a run they can have neither subqueries nor DuckDB's help. */
    public ExpressionCompiler expressions(List<Column> columns) {
        return new ExpressionCompiler(columns, compiler);
    }

    private Producer compile(Plan plan) {
        Producer producer = compiled.get(plan);
        if (producer == null) {
            try {
                producer = plan.accept(compiler);
            } catch (Declined declined) {
                // A change may never need this part, as when no group has lost its maximum.
                producer = new Gathering(
                        plan.columns().size(),
                        plan.inputs().isEmpty() ? null : compile(plan.inputs().get(0)),
                        false,
                        run -> {
                            throw declined;
                        });
            }
            producer = metered(plan, producer);
            compiled.put(plan, producer);
        }
        return producer;
    }

    private Producer metered(Plan plan, Producer producer) {
        return meter == null ? producer : meter.around(plan, producer);
    }

    private final class Compiler implements Plan.Visitor<Producer>, ExpressionCompiler.Services {
        private ExpressionCompiler below(Plan.Unary node) {
            return expressions(node.input().columns());
        }

        private Gathering above(Plan.Unary node, BiFunction<Run, Producer, Batch> rows) {
            Producer input = compile(node.input());
            return new Gathering(node.columns().size(), input, false, run -> rows.apply(run, input));
        }

        private Gathering once(Plan plan) {
            Producer input = compile(plan);
            return new Gathering(input.width(), input, true, run -> run.collect(input, null));
        }

        @Override
        public Batch subquery(Plan query) {
            if (current == null) {
                throw new Declined("it has a subquery");
            }
            return subqueries.computeIfAbsent(query, this::once).all(current);
        }

        @Override
        public LongVector delegate(Expression expression, List<Column> columns, Batch rows, Declined reason) {
            if (current == null) {
                throw reason;
            }
            return current.delegate(expression, columns, rows, reason);
        }

        @Override
        public Producer scan(Plan.Scan scan) {
            return new TableScan(scan);
        }

        @Override
        public Producer fileScan(Plan.FileScan scan) {
            return new Gathering(
                    scan.columns().size(), null, false, run -> run.inputs().file(scan));
        }

        @Override
        public Producer values(Plan.Values values) {
            ExpressionCompiler constants = expressions(List.of());
            List<Producer> rows = values.rows().stream()
                    .<Producer>map(row -> new Projection(
                            new Gathering(0, null, false, run -> Batch.of(1, List.of())),
                            values.columns(),
                            row,
                            constants))
                    .toList();
            Producer all = new Concatenation(values.columns().size(), rows);
            return new Gathering(all.width(), all, false, run -> run.collect(all, null));
        }

        @Override
        public Producer numbers(Plan.Numbers numbers) {
            throw new Declined("it reads numbers()");
        }

        @Override
        public Producer filter(Plan.Filter filter) {
            return new Selection(compile(filter.input()), filter.predicate(), below(filter));
        }

        @Override
        public Producer project(Plan.Project project) {
            return new Projection(compile(project.input()), project.columns(), project.expressions(), below(project));
        }

        @Override
        public Producer aggregate(Plan.Aggregate aggregate) {
            if (!aggregate.groupingSets().isEmpty()) {
                return compile(PruneColumns.copy(aggregate));
            }
            HashAggregate groups = new HashAggregate(aggregate, compile(aggregate.input()), below(aggregate));
            return above(aggregate, (run, input) -> groups.rows(run));
        }

        @Override
        public Producer join(Plan.Join join) {
            return new HashJoin(join, compile(join.left()), compile(join.right()), Program.this::expressions);
        }

        @Override
        public Producer union(Plan.Union union) {
            List<Type> types = Plans.types(union);
            // A projection converts the columns of a branch whose types are not quite the union's.
            return new Concatenation(
                    types.size(),
                    union.inputs().stream()
                            .map(input -> Plans.types(input).equals(types)
                                    ? compile(input)
                                    : new Projection(
                                            compile(input),
                                            union.columns(),
                                            List.copyOf(input.columns()),
                                            expressions(input.columns())))
                            .toList());
        }

        @Override
        public Producer sort(Plan.Sort sort) {
            return sorted(sort, Plan.Limit.ALL);
        }

        private Producer sorted(Plan.Sort sort, long count) {
            Sorter sorter = new Sorter(sort.keys(), below(sort));
            return above(sort, (run, input) -> sorter.first(run, input, count));
        }

        /** A producer for the plan that may leave out the rows after the first so many. */
        private Producer first(Plan plan, long count) {
            if (plan instanceof Plan.Project project) {
                return metered(
                        plan,
                        new Projection(
                                first(project.input(), count),
                                project.columns(),
                                project.expressions(),
                                below(project)));
            }
            return plan instanceof Plan.Sort sort ? metered(plan, sorted(sort, count)) : compile(plan);
        }

        @Override
        public Producer limit(Plan.Limit limit) {
            long end =
                    limit.count() > Plan.Limit.ALL - limit.offset() ? Plan.Limit.ALL : limit.offset() + limit.count();
            return new RowRange(first(limit.input(), end), limit.offset(), end);
        }

        @Override
        public Producer window(Plan.Windowed window) {
            List<WindowColumn> calls = window.calls().values().stream()
                    .map(call -> new WindowColumn(call, below(window)))
                    .toList();
            return above(window, (run, input) -> {
                Batch rows = run.collect(input, null);
                return rows.beside(new Batch(
                        rows.size(), calls.size(), call -> calls.get(call).on(run, rows), null));
            });
        }

        @Override
        public Producer unnest(Plan.Unnest unnest) {
            throw new Declined("it has ARRAY JOIN");
        }

        @Override
        public Producer shared(Plan.Shared shared) {
            return once(shared.input());
        }

        @Override
        public Producer arrival(Plan.Arrival arrival) {
            return above(arrival, (run, input) -> {
                Batch rows = run.collect(input, null);
                return rows.beside(Batch.of(rows.size(), List.of(LongVector.sequence(1, rows.size()))));
            });
        }
    }
}
