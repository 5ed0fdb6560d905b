package dev.freshet.mirror;

import static dev.freshet.error.ErrorCode.NETWORK_ERROR;
import static dev.freshet.error.ErrorCode.UNKNOWN_DATABASE;

import dev.freshet.catalog.State;
import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.catalog.mirror.MirroredTable;
import dev.freshet.connector.source.LogPosition;
import dev.freshet.connector.source.Source;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.storage.commit.Store;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** Runs a follower for each mirror, unless writes to other systems are stopped. */
public final class Mirrors {
    private static final long LOOK_NANOS = Duration.ofMillis(2).toNanos();

    /** A follower that has failed so often since a SYNC began is not waited for. */
    private static final int MAX_FAILURES_AWAITED = 3;

    private final Store store;
    private final Tasks tasks;
    private final Task starter;
    private final Map<String, Follower> followers = new ConcurrentHashMap<>();
    private final Map<Long, Progress> progress = new ConcurrentHashMap<>();
    private final Set<String> paused = new HashSet<>();

    public Mirrors(Store store, Tasks tasks) {
        this.store = store;
        this.tasks = tasks;
        starter = tasks.add("Starting mirrors", Duration.ofMillis(1), this::adjust);
        store.listeners().onChange(List.of(State::mirrors), starter::wake);
        store.externalWrites().onSwitch(starter::wake);
        tasks.onClose(() -> followers.values().forEach(Follower::interrupt));
    }

    public Progress progress(Mirror mirror) {
        return progress.computeIfAbsent(
                mirror.id(), id -> new Progress(store.clock().millis()));
    }

    private synchronized void adjust() {
        Map<String, Mirror> mirrors = store.state().mirrors();
        progress.keySet().retainAll(mirrors.values().stream().map(Mirror::id).toList());
        followers.values().removeIf(Follower::hasEnded);
        if (store.externalWrites().areStopped()) {
            followers.values().forEach(Follower::interrupt);
            if (!followers.isEmpty()) {
                starter.wakeIn(Tasks.PROMPT.toMillis());
            }
            return;
        }
        for (Mirror mirror : mirrors.values()) {
            if (!paused.contains(mirror.name()) && !followers.containsKey(mirror.name())) {
                Follower follower = new Follower(store, mirror.name(), progress(mirror));
                tasks.execute(() -> {
                    follower.run();
                    starter.wake();
                });
                followers.put(mirror.name(), follower);
            }
        }
    }

    /** Does work that changes a mirror while its follower, which takes the mirror to be its own, is stopped. */
    public void pausing(String name, Cancellation cancellation, Runnable work) {
        while (!tryPause(name)) {
            pause(cancellation);
        }
        try {
            for (Follower running = followers.get(name); running != null && !running.hasEnded(); pause(cancellation)) {
                running.interrupt();
            }
            work.run();
        } finally {
            synchronized (this) {
                paused.remove(name);
            }
            starter.wake();
        }
    }

    private synchronized boolean tryPause(String name) {
        return paused.add(name);
    }

    private void pause(Cancellation cancellation) {
        LockSupport.parkNanos(LOOK_NANOS);
        cancellation.check();
        tasks.closing().check();
    }

    /** Waits until all the mirror's tables have what the source has committed by now. */
    public void sync(Mirror first, Cancellation cancellation) {
        store.externalWrites().require();
        Progress following = progress(first);
        long lostLogs = following.lostLogs();
        long stored = offset(store.state(), first).orElse(0);
        long end;
        try (Source source = Connections.open(store, first)) {
            end = source.endOfLog();
        }
        long failures = following.failures();
        // A log that ends before the stored place has been reset, so that place counts for nothing.
        for (; (stored > end && following.lostLogs() == lostLogs) || !hasReached(first, end); pause(cancellation)) {
            following.want(end);
            store.externalWrites().require();
            if (following.failures() >= failures + MAX_FAILURES_AWAITED
                    && !following.error().isEmpty()) {
                throw new QueryException(
                        NETWORK_ERROR,
                        "The mirror %s cannot follow its source: %s".formatted(first.name(), following.error()));
            }
        }
    }

    private boolean hasReached(Mirror first, long end) {
        State state = store.state();
        Mirror mirror = state.mirror(first.name())
                .filter(found -> found.id() == first.id())
                .orElseThrow(
                        () -> new QueryException(UNKNOWN_DATABASE, "The mirror " + first.name() + " has been dropped"));
        return offset(state, mirror).stream().anyMatch(reached -> reached >= end)
                && mirror.followed().stream()
                        .map(mirror::table)
                        .allMatch(table -> table.status() == MirroredTable.Status.FOLLOWING
                                && !table.signature().isEmpty());
    }

    public static OptionalLong offset(State state, Mirror mirror) {
        return MirrorWrite.position(state, mirror).stream()
                .mapToLong(LogPosition::offset)
                .findFirst();
    }
}
