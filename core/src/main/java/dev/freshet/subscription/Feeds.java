package dev.freshet.subscription;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static dev.freshet.error.ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES;

import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.storage.commit.Store;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A database's feeds, and the limits on its subscriptions. A feed stays for a while without subscribers, so that one can resume. */
public final class Feeds {
    /** Each subscriber has a thread. */
    public static final int MAX_SUBSCRIPTIONS = 10_000;

    private static final Duration LINGER = Duration.ofMinutes(1);

    private static final class Entry {
        final Feed feed;
        int subscribers;
        long leftAt;

        Entry(Feed feed) {
            this.feed = feed;
        }
    }

    private final Store store;
    private final Tasks tasks;
    private final Task sweeper;
    private final Settings limits;
    private final Map<Object, Entry> entries = new ConcurrentHashMap<>();
    private int subscribers;

    /** A feed that is gone may have sent other rows for a version up to this one, as where a LIMIT cuts between equal rows. */
    private long forgottenUpTo;

    public Feeds(Store store, Tasks tasks, Settings limits) {
        if (limits.get(ObjectSettings.MAX_SUBSCRIPTIONS) > MAX_SUBSCRIPTIONS) {
            throw new QueryException(BAD_ARGUMENTS, "Setting max_subscriptions can be at most " + MAX_SUBSCRIPTIONS);
        }
        this.store = store;
        this.tasks = tasks;
        this.limits = limits;
        forgottenUpTo = store.state().sequence();
        sweeper = tasks.add("Forgetting the results of subscriptions", Tasks.LEISURELY, this::sweep);
        store.listeners().onCommit(commit -> entries.values().forEach(entry -> entry.feed.wakeIfOutdated()));
    }

    public Settings limits() {
        return limits;
    }

    /** Lends the feed for a key, which must tell apart all that can make results differ. */
    public void subscribe(Object key, Consumer<Feed> subscriber) {
        Entry entry = join(key);
        try {
            subscriber.accept(entry.feed);
        } finally {
            leave(entry);
        }
    }

    private synchronized Entry join(Object key) {
        long most = limits.get(ObjectSettings.MAX_SUBSCRIPTIONS);
        if (subscribers >= most) {
            throw new QueryException(
                    TOO_MANY_SIMULTANEOUS_QUERIES, "Too many subscriptions: max_subscriptions is " + most);
        }
        if (entries.size() >= 2 * most) {
            forget(Duration.ZERO);
        }
        Entry entry =
                entries.computeIfAbsent(key, absent -> new Entry(new Feed(store, forgottenUpTo, this::roomForChanges)));
        entry.subscribers++;
        subscribers++;
        return entry;
    }

    /** The changes that feeds keep have a budget of their own, so that they never crowd out a result. */
    private long roomForChanges() {
        return limits.get(ObjectSettings.MAX_SUBSCRIPTION_MEMORY) / Math.max(1, entries.size());
    }

    private synchronized void leave(Entry entry) {
        subscribers--;
        entry.subscribers--;
        entry.leftAt = System.nanoTime();
        entry.feed.wakeIfOutdated();
        sweeper.wake();
    }

    public void requireOpen() {
        if (tasks.closing().isDue()) {
            throw new QueryException(ABORTED, "The database is closed");
        }
    }

    /** Fails unless a result of this size fits in the feed's place, if need be without the feeds that have no subscribers. */
    public void requireRoom(Feed feed, long bytes) {
        long most = limits.get(ObjectSettings.MAX_SUBSCRIPTION_MEMORY);
        if (bytes > feed.bytes() && bytes + bytesBeside(feed) > most) {
            forget(Duration.ZERO);
            if (bytes + bytesBeside(feed) > most) {
                throw new QueryException(
                        MEMORY_LIMIT_EXCEEDED,
                        "The results of subscriptions would exceed max_subscription_memory_usage, %d bytes. Subscribe to fewer rows, or use a stream"
                                .formatted(most));
            }
        }
    }

    private long bytesBeside(Feed feed) {
        return entries.values().stream().mapToLong(entry -> entry.feed.bytes()).sum() - feed.bytes();
    }

    private synchronized void forget(Duration minIdleTime) {
        long now = System.nanoTime();
        if (entries.values().removeIf(entry -> entry.subscribers == 0 && now - entry.leftAt >= minIdleTime.toNanos())) {
            forgottenUpTo = store.state().sequence();
        }
    }

    private synchronized void sweep() {
        forget(LINGER);
        if (entries.values().stream().anyMatch(entry -> entry.subscribers == 0)) {
            sweeper.wakeLater();
        }
    }
}
