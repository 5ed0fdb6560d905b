package dev.freshet.engine.memory.operator;

import dev.freshet.collect.Lists;
import dev.freshet.engine.memory.scalar.ExpressionCompiler;
import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A filter. Each conjunct sees only the rows that passed those before it. */
final class Selection implements Producer {
    private final Producer input;
    private final List<Expression> conjuncts;
    private final ExpressionCompiler compiler;
    private final List<Scalar> tests;
    private @Nullable List<Keys> equalities;

    Selection(Producer input, Expression condition, ExpressionCompiler compiler) {
        this.input = input;
        this.conjuncts = Expressions.conjuncts(condition);
        this.compiler = compiler;
        this.tests = conjuncts.stream().map(compiler::test).toList();
    }

    @Override
    public int width() {
        return input.width();
    }

    @Override
    public void produce(Run run, @Nullable Keys keys, Consumer<Batch> sink) {
        input.produce(run, keys == null ? ownKeys() : keys, all -> {
            Batch rows = all;
            for (int i = 0; i < tests.size() && rows.size() > 0; i++) {
                rows = rows.where(tests.get(i).on(rows));
            }
            Producer.emit(rows, sink);
        });
    }

    /** The one key that the columns with a single value make together, or else the shortest list of values. */
    private @Nullable Keys ownKeys() {
        if (equalities == null) {
            equalities = conjuncts.stream()
                    .flatMap(conjunct -> Keys.of(conjunct, compiler).stream())
                    .sorted(Comparator.comparingInt(each -> each.values().size()))
                    .toList();
        }
        return equalities.stream()
                .reduce((one, other) -> other.values().size() > 1
                        ? one
                        : new Keys(
                                Lists.concat(one.columns(), other.columns()),
                                one.values().beside(other.values())))
                .orElse(null);
    }

    @Override
    public double cost(Run run) {
        return input.cost(run);
    }

    @Override
    public double costOfKey(Run run, List<Integer> columns) {
        return input.costOfKey(run, columns);
    }
}
