package dev.freshet.storage.memory;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.context.Cancellation;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Settings;
import dev.freshet.engine.memory.arrangement.ArrangedTable;
import dev.freshet.engine.memory.arrangement.Arrangement;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Store;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one budget of all that is held in memory, and the thread that builds what statements have missed there. */
public final class MemoryBudget {
    private static final System.Logger LOG = System.getLogger(MemoryBudget.class.getName());

    /** What was used more lately is not dropped to make room, or two things that do not fit together would drive each other out. */
    private static final Duration MIN_IDLE_TIME = Duration.ofSeconds(30);

    private final long limit;
    private final Store store;
    private final Tasks tasks;
    private final Task builder;
    private final Task tidier;
    private final Map<Long, Resident<?>> residents = new ConcurrentHashMap<>();
    private final Map<Object, Runnable> requests = new LinkedHashMap<>();
    private final AtomicLong building = new AtomicLong();

    /** Earlier states may name versions that now stand for other rows. */
    private volatile long firstSequence;

    public MemoryBudget(Store store, Tasks tasks, Settings database) {
        this.store = store;
        this.tasks = tasks;
        limit = limit(database);
        builder = tasks.add("Building arrangements", Duration.ofMillis(1), this::build);
        tidier = tasks.add("Tidying memory", Tasks.LEISURELY, this::tidy);
        store.listeners().onRestore(this::forgetAll);
        store.listeners().onReopen(this::forgetAll);
        store.listeners().onChange(List.of(State::schema), tidier::wake);
    }

    private static long limit(Settings database) {
        if (database.changed().containsKey(ObjectSettings.MAX_VIEW_MEMORY.name())) {
            return database.get(ObjectSettings.MAX_VIEW_MEMORY);
        }
        return MemoryLimit.of(database).forArrangements();
    }

    public boolean isOn() {
        return limit > 0;
    }

    public Collection<Resident<?>> residents() {
        return Collections.unmodifiableCollection(residents.values());
    }

    /** What is held of the object, if anything is. */
    public <R extends Resident<?>> @Nullable R find(long id, Class<R> type) {
        return residents.isEmpty() ? null : type.cast(residents.get(id));
    }

    /**
     * What is held of an object as the state defines it. An entry that fails the test is replaced, unless the state is out of date.
     */
    public <R extends Resident<?>> R entry(State state, long id, Class<R> type, Predicate<R> fits, Supplier<R> maker) {
        if (!isOn()) {
            throw new Declined("max_view_memory_usage is 0");
        }
        if (state.sequence() < firstSequence) {
            throw new Declined("the database was restored or reopened meanwhile");
        }
        R known = type.cast(residents.get(id));
        if (known != null && fits.test(known)) {
            return known;
        }
        if (!state.schema().equals(store.state().schema())) {
            throw new Declined("a definition has changed meanwhile");
        }
        return type.cast(requireNonNull(
                residents.compute(id, (key, old) -> old != null && fits.test(type.cast(old)) ? old : maker.get())));
    }

    private void forgetAll() {
        firstSequence = store.state().sequence();
        residents.clear();
    }

    /** Drops what is held, and leaves the rest to be built again as it is needed. */
    public void dropAll() {
        residents.values().forEach(Resident::drop);
    }

    private long used() {
        long bytes = building.get();
        for (Resident<?> resident : residents.values()) {
            bytes += resident.bytes();
        }
        return bytes;
    }

    /** Whether so many more bytes fit, if need be after dropping what has long been idle. */
    public boolean makeRoom(long bytes) {
        return bytes <= limit && shrinkTo(limit - bytes, MIN_IDLE_TIME);
    }

    /** To be called when something has grown. It drops what was used longest ago until the rest fits. */
    public void grew() {
        shrinkTo(limit, Duration.ZERO);
        tidier.wake();
    }

    private boolean shrinkTo(long target, Duration minIdleTime) {
        long excess = used() - target;
        if (excess <= 0) {
            return true;
        }
        Map<Resident<?>, Long> lastUses = new HashMap<>();
        residents.values().forEach(each -> lastUses.put(each, each.lastNeeded()));
        long now = System.nanoTime();
        lastUses.values().removeIf(time -> now - time < minIdleTime.toNanos());
        if (!minIdleTime.isZero()
                && lastUses.keySet().stream().mapToLong(Resident::bytes).sum() < excess) {
            return false;
        }
        for (Resident<?> resident : lastUses.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .toList()) {
            if (excess > 0) {
                excess -= resident.bytes();
                resident.drop();
            }
        }
        return excess <= 0;
    }

    static Declined full() {
        return new Declined("max_view_memory_usage leaves no room");
    }

    /** Builds an arrangement from the rows that the source gives, which should be so many. It gives up as soon as they are seen not to fit. */
    public Arrangement load(Plan.Scan scan, long expectedRows, Consumer<Consumer<Batch>> source) {
        if (!makeRoom(expectedRows * Math.max(1, scan.stored().size()))) {
            throw full();
        }
        Arrangement[] rows = {Arrangement.empty(scan)};
        long[] counted = {0};
        try {
            source.accept(batch -> {
                rows[0] = rows[0].appending(batch);
                long more = rows[0].bytes() - counted[0];
                if (more > Math.min(limit, counted[0]) / 16) {
                    if (!makeRoom(more)) {
                        throw full();
                    }
                    building.addAndGet(more);
                    counted[0] += more;
                }
            });
            return rows[0];
        } finally {
            building.addAndGet(-counted[0]);
        }
    }

    /** Builds the indexes that fit: small ones at once, and others in the background. */
    public ArrangedTable.IndexPolicy indexes(Effort effort) {
        return (name, rows, bytes, build) -> {
            Runnable within = () -> {
                if (makeRoom(bytes)) {
                    build.run();
                    grew();
                }
            };
            if (rows <= effort.indexedRows()) {
                within.run();
            } else {
                request(name, within);
            }
        };
    }

    /** Has the background build something for the resident, unless its last build was too recent. The work gets a cancellation. */
    public void request(Resident<?> resident, Consumer<Cancellation> work) {
        if (!resident.isResting()) {
            request(resident, () -> {
                long start = System.nanoTime();
                boolean succeeded = false;
                try {
                    if (!resident.isResting() && residents.containsValue(resident)) {
                        work.accept(tasks.closing());
                    }
                    succeeded = true;
                } finally {
                    // What has just failed would mostly fail again.
                    resident.restAfter(succeeded ? (System.nanoTime() - start) / 8 : 4 * (System.nanoTime() - start));
                }
            });
        }
    }

    private void request(Object name, Runnable work) {
        synchronized (requests) {
            requests.putIfAbsent(name, work);
        }
        builder.wake();
    }

    private void build() {
        Runnable work;
        synchronized (requests) {
            if (requests.isEmpty()) {
                return;
            }
            work = requireNonNull(requests.remove(requests.keySet().iterator().next()));
        }
        builder.wake();
        try {
            work.run();
        } catch (Declined | QueryException failure) {
            LOG.log(System.Logger.Level.DEBUG, "An arrangement was not built: " + failure.getMessage());
        }
    }

    private void tidy() {
        Schema schema = store.state().schema();
        residents.values().removeIf(resident -> !schema.holds(resident.definition()));
        residents.values().forEach(Resident::forgetOlder);
    }
}
