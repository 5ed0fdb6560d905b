package dev.freshet.schedule;

import dev.freshet.access.Authority;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TriggeredView;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.plan.Plan;
import dev.freshet.query.Queries;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.system.Activities;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import dev.freshet.view.triggered.InsertCascade;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Fires the triggered views on system.query_log, with the entries that they have not had yet. The log is kept in memory, so
 * a crash loses the last few seconds of it, and entries on which a view fails are not offered again.
 */
public final class QueryLogViews {
    private static final System.Logger LOG = System.getLogger(QueryLogViews.class.getName());
    private static final QualifiedName QUERY_LOG = new QualifiedName(Schema.SYSTEM, "query_log");

    /** ClickHouse flushes its log this often. */
    private static final Duration PAUSE = Duration.ofMillis(7500);

    private final Queries queries;
    private final Activities activities;
    private final Task task;

    /** Gives, by a view's id, how many entries had been logged when it last fired or was created. */
    private final Map<Long, Long> positions = new ConcurrentHashMap<>();

    public QueryLogViews(Tasks tasks, Queries queries, Activities activities) {
        this.queries = queries;
        this.activities = activities;
        task = tasks.add("Passing on the query log", PAUSE, () -> round(tasks.closing()));
        queries.store().listeners().onChange(List.of(State::schema), this::noteViews);
        noteViews();
    }

    private List<TriggeredView> views() {
        return queries.store().state().schema().triggeredBy(QUERY_LOG);
    }

    private void noteViews() {
        List<Long> ids = views().stream().map(TriggeredView::id).toList();
        positions.keySet().retainAll(ids);
        ids.forEach(id -> positions.putIfAbsent(id, activities.logged()));
        if (!ids.isEmpty()) {
            task.wake();
        }
    }

    private void round(Cancellation closing) {
        flush(closing);
        noteViews();
    }

    public synchronized void flush(Cancellation cancellation) {
        long end = activities.logged();
        for (TriggeredView view : views()) {
            long start = positions.getOrDefault(view.id(), end);
            try {
                if (start < end) {
                    push(view, activities.queryLog(start, end), cancellation);
                }
            } catch (QueryException failure) {
                cancellation.check();
                LOG.log(
                        System.Logger.Level.WARNING,
                        view.name() + " lost entries of the query log: " + failure.getMessage());
            }
            positions.computeIfPresent(view.id(), (id, old) -> Math.max(old, end));
        }
    }

    private void push(TriggeredView view, Plan entries, Cancellation cancellation) {
        Store store = queries.store();
        try (Write write = store.write(schema -> schema.cascade(schema.writable(view.name())), cancellation)) {
            Authority.background(write.state().accounts())
                    .inside(view.query().definer())
                    .require(Privilege.SELECT, QUERY_LOG.place());
            Environment environment = new Environment(
                    QuerySettings.DEFAULTS,
                    view.query().database(),
                    store.clock().instant());
            queries.lend(environment, cancellation, analyzerOf -> {
                new InsertCascade(write, analyzerOf.apply(write), QuerySettings.DEFAULTS)
                        .push(view, QUERY_LOG, entries, Optional.empty());
                write.commit();
                return true;
            });
        }
    }

    /** Whether inserts into this source, which is no table, fire views. */
    public static boolean fires(QualifiedName source) {
        return source.equals(QUERY_LOG);
    }
}
