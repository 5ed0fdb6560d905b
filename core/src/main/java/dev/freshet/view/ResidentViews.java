package dev.freshet.view;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.context.Cancellation;
import dev.freshet.context.ResultSink;
import dev.freshet.engine.RowEvaluator;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.Snapshot;
import dev.freshet.storage.Store;
import java.lang.ref.SoftReference;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The stored rows of small managed views, kept in memory for as long as their checkpoints stand. These are the views' rows,
 * not queries' results: each query is still evaluated.
 */
public final class ResidentViews {
    private static final int MOST_ROWS = 2048;

    /** The rows are null if they could not be read. */
    private record Entry(
            Plan result, Checkpoint checkpoint, @Nullable List<List<@Nullable Object>> rows) {}

    private final Store store;
    private final Map<Long, SoftReference<Entry>> entries = new ConcurrentHashMap<>();

    public ResidentViews(Store store) {
        this.store = store;
    }

    /** Runs a plan that reads nothing but this view, if the read is Fresh, the view small and the plan simple. */
    public boolean answer(ViewRead read, Plan plan, ResultSink sink, Cancellation cancellation) {
        Checkpoint checkpoint = read.lag().checkpoint();
        if (read.route() != ViewRead.Route.FRESH
                || checkpoint == null
                || read.view().usesClock()
                || checkpoint.stageRows().get(checkpoint.stageRows().size() - 1) > MOST_ROWS) {
            return false;
        }
        Plan result = read.view().staged().result();
        Optional<RowEvaluator> evaluator = RowEvaluator.of(plan, result);
        List<List<@Nullable Object>> rows =
                evaluator.isEmpty() ? null : rows(read.view().view().id(), result, checkpoint, cancellation);
        if (rows == null) {
            return false;
        }
        sink.start(Plans.fields(plan));
        evaluator.orElseThrow().run(rows, sink::row);
        sink.finish();
        return true;
    }

    private @Nullable List<List<@Nullable Object>> rows(
            long id, Plan result, Checkpoint checkpoint, Cancellation cancellation) {
        Entry entry =
                Optional.ofNullable(entries.get(id)).map(SoftReference::get).orElse(null);
        if (entry != null
                && entry.checkpoint().equals(checkpoint)
                && entry.result().equals(result)) {
            return entry.rows();
        }
        List<List<@Nullable Object>> rows = null;
        // In a snapshot of its own, since an expression of the view may fail on a row or column that the query leaves
        // out.
        try (Snapshot snapshot = store.read(cancellation)) {
            if (snapshot.state().checkpoint(id).filter(checkpoint::equals).isEmpty()) {
                return null;
            }
            ClusterStages.attach(snapshot, id);
            rows = snapshot.transaction().rows(new Plan.Limit(result, MOST_ROWS + 1, 0));
        } catch (QueryException failure) {
            cancellation.check();
        }
        entry = new Entry(result, checkpoint, rows == null || rows.size() > MOST_ROWS ? null : rows);
        entries.put(id, new SoftReference<>(entry));
        return entry.rows();
    }
}
