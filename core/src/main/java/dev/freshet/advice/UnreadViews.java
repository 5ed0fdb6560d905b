package dev.freshet.advice;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Projections;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.AdviceSettings;
import dev.freshet.context.Settings;
import dev.freshet.storage.commit.Commit;
import dev.freshet.storage.commit.Store;
import dev.freshet.system.Activities;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the managed views that nothing needs, and that no statement has read for a long time. */
public final class UnreadViews {
    /** The time is that of its last read, or else that since which reads have been watched. */
    public record Unread(ManagedView view, Instant since) {}

    private final Store store;
    private final Activities activities;
    private final Duration patience;
    private final Instant opened;
    private final Map<Long, Instant> created = new ConcurrentHashMap<>();

    public UnreadViews(Store store, Activities activities, Settings settings) {
        this.store = store;
        this.activities = activities;
        patience = settings.get(AdviceSettings.UNREAD_TIME);
        opened = store.clock().instant();
        store.listeners().onCommit(this::committed);
    }

    /** A view that was made, changed or attached starts anew. */
    private void committed(Commit commit) {
        if (commit.changed(State::schema)) {
            List<ManagedView> views = commit.after().schema().all(ManagedView.class);
            views.stream()
                    .filter(view -> !commit.before().schema().holds(view))
                    .forEach(view -> created.put(view.id(), store.clock().instant()));
            Set<Long> ids = views.stream().map(ManagedView::id).collect(Collectors.toSet());
            created.keySet().retainAll(ids);
            activities.forgetViewsBut(ids);
        }
    }

    /** The views that users have made, but for those that keep the only copy of some rows. */
    public List<Unread> ofUsers(Schema schema) {
        return all(schema).stream()
                .filter(each -> !AutomaticViews.isAutomatic(each.view)
                        && !Projections.isView(each.view.name())
                        && each.view.innerTable().isEmpty())
                .toList();
    }

    List<Unread> all(Schema schema) {
        Instant now = store.clock().instant();
        Map<Long, Instant> reads = activities.viewReads(now);
        Set<QualifiedName> needed = schema.withDetached().stream()
                .flatMap(each -> needs(schema, each))
                .collect(Collectors.toSet());
        return schema.all(ManagedView.class).stream()
                .filter(view -> !needed.contains(view.name()))
                .map(view -> new Unread(
                        view,
                        Stream.of(opened, created.get(view.id()), reads.get(view.id()))
                                .filter(Objects::nonNull)
                                .max(Comparator.naturalOrder())
                                .orElseThrow()))
                .filter(each -> Duration.between(each.since, now).compareTo(patience) >= 0)
                .toList();
    }

    private static Stream<QualifiedName> needs(Schema schema, Definition definition) {
        if (definition instanceof ViewDefinition view) {
            return Stream.concat(view.sources().stream(), view.dependencies().stream());
        }
        return definition instanceof StreamDefinition stream
                ? Stream.of(stream.source())
                : schema.readBy(definition).stream();
    }
}
