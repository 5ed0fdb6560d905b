package dev.freshet.statement;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.ResultSink;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.format.write.ParquetWriter;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.system.Activity;
import dev.freshet.view.Warnings;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/**
 * What a statement gives back: rows, counts and warnings.
 *
 * @param warnings are told to the user once the statement has succeeded
 * @param deliver hands a finished result to the client, and fails if that is known to be gone
 */
public record Reply(
        ResultSink sink, Activity activity, Supplier<Path> scratchFile, List<String> warnings, Runnable deliver) {
    /** Runs the plan as the statement's result. */
    public void emit(Snapshot snapshot, Plan plan) {
        emit(snapshot, new Analyzer.Result(plan, null), rows -> {}, () -> {});
    }

    /**
     * Runs the plans as the statement's result. Nothing goes out before the first row, so until then the statement can start again.
     *
     * @param check is given the number of rows so far before they go out, and may refuse them
     * @param onStart runs just before anything goes out
     */
    public void emit(Snapshot snapshot, Analyzer.Result result, LongConsumer check, Runnable onStart) {
        Transaction transaction = snapshot.transaction();
        if (result.totals() == null && sink instanceof ParquetWriter parquet) {
            parquet.write(result.rows(), transaction, scratchFile.get(), count -> {
                check.accept(count);
                activity.returned(count);
            });
            return;
        }
        AtomicBoolean started = new AtomicBoolean();
        Runnable start = () -> {
            if (!started.getAndSet(true)) {
                onStart.run();
                sink.start(Plans.fields(result.rows()));
            }
        };
        transaction.query(result.rows(), block -> {
            check.accept(activity.resultRows() + block.size());
            start.run();
            sink.write(block);
        });
        start.run();
        if (result.totals() != null) {
            transaction.query(result.totals(), sink::totals);
        }
        sink.finish();
    }

    public void warn(Write write, ViewDefinition view, String message) {
        if (!warnings.contains(message)) {
            Warnings.add(write, view, message);
            warnings.add(message);
        }
    }
}
