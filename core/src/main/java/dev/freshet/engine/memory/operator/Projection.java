package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.scalar.Coercions;
import dev.freshet.engine.memory.scalar.ExpressionCompiler;
import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Computes columns. Each is compiled when it is first used, so one that nothing uses cannot be declined. */
final class Projection implements Producer {
    private final Producer input;
    private final List<Column> columns;
    private final List<Expression> outputs;
    private final ExpressionCompiler compiler;
    private final @Nullable Scalar[] compiled;

    Projection(Producer input, List<Column> columns, List<Expression> outputs, ExpressionCompiler compiler) {
        this.input = input;
        this.columns = columns;
        this.outputs = outputs;
        this.compiler = compiler;
        this.compiled = new Scalar[outputs.size()];
    }

    private Scalar output(int column) {
        Scalar scalar = compiled[column];
        if (scalar == null) {
            scalar = Coercions.cast(
                    compiler.value(outputs.get(column)),
                    LongForm.of(columns.get(column).type()));
            compiled[column] = scalar;
        }
        return scalar;
    }

    private int source(int column) {
        return output(column).column();
    }

    @Override
    public int width() {
        return compiled.length;
    }

    @Override
    public void produce(Run run, @Nullable Keys keys, Consumer<Batch> sink) {
        Batch.Rule rule = (rows, column) -> output(column).on(rows);
        input.produce(run, Keys.mapped(keys, this::source), rows -> sink.accept(rows.derive(compiled.length, rule)));
    }

    @Override
    public double cost(Run run) {
        return input.cost(run);
    }

    @Override
    public double costOfKey(Run run, List<Integer> columns) {
        List<Integer> sources = Keys.mapped(columns, this::source);
        return sources.isEmpty() ? Double.POSITIVE_INFINITY : input.costOfKey(run, sources);
    }
}
