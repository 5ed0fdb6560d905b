package dev.freshet.system;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshRecord;
import dev.freshet.catalog.State;
import dev.freshet.storage.commit.Commit;
import dev.freshet.storage.commit.Listeners;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How often things have happened since the database was opened: system.events and system.view_events. */
public final class Counters {
    public enum Event {
        QUERY("Query", "Statements that have ended."),
        FAILED_QUERY("FailedQuery", "Statements that have failed."),
        QUERY_TIME("QueryTimeMicroseconds", "The time that they have taken."),
        INSERTED_ROWS("InsertedRows", "Rows that INSERT has added to the tables that it named."),
        MEMORY_QUERY("MemoryQuery", "Queries that the memory engine has answered."),
        SHARED_INSERT("SharedInsert", "INSERTs that have shared their commit with others."),
        MERGE("Merge", "Background merges, each of one slice of a table."),
        MERGED_ROWS("MergedRows", "Rows that those have read.");

        public final String title;
        public final String description;

        Event(String title, String description) {
            this.title = title;
            this.description = description;
        }
    }

    /** The event is Read or Refresh and then how it went, or RefreshMilliseconds. */
    public record OfView(QualifiedName view, String event) {}

    private final Map<Event, LongAdder> events = new EnumMap<>(Event.class);
    private final Map<OfView, LongAdder> ofViews = new ConcurrentHashMap<>();

    public Counters(Listeners listeners) {
        listeners.onCommit(this::committed);
        Stream.of(Event.values()).forEach(event -> events.put(event, new LongAdder()));
    }

    public void add(Event event, long count) {
        requireNonNull(events.get(event)).add(count);
    }

    public void add(QualifiedName view, String event, long count) {
        ofViews.computeIfAbsent(new OfView(view, event), key -> new LongAdder()).add(count);
    }

    private void add(RefreshRecord refresh) {
        add(refresh.view(), "Refresh" + (refresh.exception().isEmpty() ? refresh.strategy() : "Failed"), 1);
        add(refresh.view(), "RefreshMilliseconds", refresh.millis());
    }

    public long get(Event event) {
        return requireNonNull(events.get(event)).sum();
    }

    public Map<OfView, Long> ofViews() {
        return ofViews.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().sum()));
    }

    /** Counts the refreshes that a commit logged, and forgets the views that it dropped. */
    private void committed(Commit commit) {
        if (commit.changed(State::refreshes)) {
            commit.after().refreshes().forEach((number, refresh) -> {
                if (!commit.before().refreshes().containsKey(number)) {
                    add(refresh);
                }
            });
        }
        if (commit.changed(State::schema)) {
            ofViews.keySet()
                    .removeIf(key -> commit.after().schema().find(key.view).isEmpty());
        }
    }
}
