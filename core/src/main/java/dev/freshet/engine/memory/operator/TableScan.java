package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a {@link MemoryTable}. */
final class TableScan implements Producer {
    private final Plan.Scan scan;
    private final List<String> names;

    TableScan(Plan.Scan scan) {
        this.scan = scan;
        this.names = List.copyOf(scan.stored().values());
    }

    private MemoryTable table(Run run) {
        return run.keep(this, MemoryTable.class, () -> run.inputs().table(scan));
    }

    @Override
    public int width() {
        return names.size();
    }

    @Override
    public void produce(Run run, @Nullable Keys keys, Consumer<Batch> sink) {
        table(run).read(names, keys, rows -> {
            run.scan(rows.size());
            sink.accept(rows);
        });
    }

    @Override
    public double cost(Run run) {
        return (double) table(run).size();
    }

    @Override
    public double costOfKey(Run run, List<Integer> columns) {
        List<String> wanted = new ArrayList<>(columns.size());
        for (int column : columns) {
            wanted.add(names.get(column));
        }
        return table(run).costOfKey(wanted);
    }
}
