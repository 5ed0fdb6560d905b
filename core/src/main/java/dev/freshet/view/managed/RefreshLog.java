package dev.freshet.view.managed;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshRecord;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.storage.commit.InternalTable;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * system.view_refresh_log. An entry commits in the journal, which costs a refresh no statement of its own, and moves to
 * the log's table later, in a batch.
 */
public final class RefreshLog {
    private static final int ROWS_KEPT = 100_000;
    private static final int ROWS_IN_A_BATCH = 64;
    private static final List<Field> FIELDS = List.of(
            new Field("database", Types.STRING),
            new Field("view", Types.STRING),
            new Field("start_time", new Type.DateTime64(6, null)),
            new Field("duration_ms", Types.UINT64),
            new Field("strategy", Types.STRING),
            new Field("reason", Types.STRING),
            new Field("read_rows", Types.UINT64),
            new Field("written_rows", Types.UINT64),
            new Field("exception", Types.STRING),
            new Field("source_versions", new Type.Mapping(Types.STRING, Types.UINT64)));
    private static final int START_TIME = 2;

    /** What is known of a refresh so far. */
    public static final class Attempt {
        private final QualifiedName view;
        private final Instant start;
        private final long startNanos = System.nanoTime();
        private String strategy = RefreshChoice.Strategy.FULL.toString();
        private String reason = "the view could not be compiled";
        private final Map<String, Long> versions = new LinkedHashMap<>();

        public Attempt(QualifiedName view, Instant start) {
            this.view = view;
            this.start = start.truncatedTo(ChronoUnit.MICROS);
        }

        public Instant start() {
            return start;
        }

        void chose(RefreshChoice choice, CompiledView compiled, State state) {
            chose(choice.strategy(), choice.reason());
            compiled.sources()
                    .forEach((id, name) ->
                            versions.put(name.toString(), state.version(id).version()));
        }

        public void chose(RefreshChoice.Strategy chosen, String why) {
            strategy = chosen.toString();
            reason = why;
        }

        public void read(List<TableDefinition> sources, State state) {
            sources.forEach(table -> versions.put(
                    table.name().toString(), state.version(table.id()).version()));
        }

        /** Logs the failure in a write of its own, as the refresh's was rolled back. */
        public void recordFailure(Store store, QueryException failure) {
            try (Write write = store.write(schema -> List.of(), new Cancellation())) {
                record(write, 0, 0, String.valueOf(failure.getMessage()));
                write.commit();
            } catch (RuntimeException | Error another) {
                failure.addSuppressed(another);
            }
        }

        public void record(Write write, long readRows, long writtenRows, String exception) {
            RefreshRecord entry = entry(readRows, writtenRows, exception);
            write.change(state -> state.withRefresh(entry));
        }

        public RefreshRecord entry(long readRows, long writtenRows, String exception) {
            long millis = Duration.ofNanos(System.nanoTime() - startNanos).toMillis();
            return new RefreshRecord(
                    view,
                    ChronoUnit.MICROS.between(Instant.EPOCH, start),
                    millis,
                    strategy,
                    reason,
                    readRows,
                    writtenRows,
                    exception,
                    versions);
        }
    }

    private RefreshLog() {}

    public static Plan.Scan scan() {
        return new InternalTable("refresh_log", FIELDS).scan();
    }

    public static Plan rows(State state) {
        Plan.Scan log = scan();
        return Plans.union(log.columns(), List.of(log, Plans.rename(newest(state), log.columns())));
    }

    private static Plan newest(State state) {
        return Plans.constants(
                FIELDS,
                new TreeMap<>(state.refreshes())
                        .values().stream()
                                .map(entry -> List.of(
                                        entry.view().database(),
                                        entry.view().table(),
                                        Instant.EPOCH.plus(entry.startMicros(), ChronoUnit.MICROS),
                                        BigInteger.valueOf(entry.millis()),
                                        entry.strategy(),
                                        entry.reason(),
                                        BigInteger.valueOf(entry.readRows()),
                                        BigInteger.valueOf(entry.writtenRows()),
                                        entry.exception(),
                                        entry.sourceVersions().entrySet().stream()
                                                .map(source ->
                                                        List.of(source.getKey(), BigInteger.valueOf(source.getValue())))
                                                .toList()))
                                .toList());
    }

    /** Moves the newest entries to the table if there are many, and returns whether it did. For one background thread. */
    public static boolean flush(Store store, Cancellation cancellation) {
        if (store.state().refreshes().size() < ROWS_IN_A_BATCH) {
            return false;
        }
        try (Write write = store.write(schema -> List.of(), cancellation)) {
            Set<Long> numbers = write.state().refreshes().keySet();
            write.transaction().insert(scan(), newest(write.state()));
            write.change(state -> state.withoutRefreshes(numbers));
            write.commit();
            return true;
        }
    }

    /** Deletes all but the latest rows. */
    public static void trim(Store store, Cancellation cancellation) {
        Plan.Scan log = scan();
        Column time = log.columns().get(START_TIME);
        Plan newestToGo = new Plan.Limit(
                new Plan.Sort(Plans.select(log, List.of(time)), List.of(new SortKey(time, true, false))), 1, ROWS_KEPT);
        try (Write write = store.write(schema -> List.of(), cancellation)) {
            for (List<@Nullable Object> row : write.transaction().rows(newestToGo)) {
                write.transaction()
                        .delete(
                                log,
                                Expressions.call(
                                        "lessOrEquals", time, new Expression.Literal(time.type(), row.get(0))));
                write.commit();
            }
        }
    }
}
