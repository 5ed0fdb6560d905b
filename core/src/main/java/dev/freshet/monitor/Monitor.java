package dev.freshet.monitor;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.Timing;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.ScheduleSettings;
import dev.freshet.context.Settings;
import dev.freshet.mirror.Mirrors;
import dev.freshet.schedule.Background;
import dev.freshet.schedule.ManagedViewScheduler;
import dev.freshet.schedule.RunStatus;
import dev.freshet.storage.commit.Store;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import dev.freshet.view.managed.ViewCompiler;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Looks at every view that refreshes itself: how recent it is, and which alerts hold. It logs each alert's start and end. */
public final class Monitor {
    private static final System.Logger LOG = System.getLogger(Monitor.class.getName());
    private static final int EVENTS_KEPT = 10_000;

    public record Report(
            List<ViewHealth> views,
            List<Alert> alerts,
            List<Alert.Event> events,
            Map<QualifiedName, LagHistory> lags) {}

    private record Key(long viewId, String kind) {}

    private final Store store;
    private final Background background;
    private final Task task;
    private final Watermarks watermarks;
    private final Map<Long, Long> firstSeen = new HashMap<>();
    private final Map<Long, LagHistory> lags = new HashMap<>();
    private final Deque<Alert.Event> events = new ArrayDeque<>();
    private Map<Key, Alert> alerts = Map.of();

    public Monitor(Tasks tasks, Store store, ViewCompiler compiler, Background background) {
        this.store = store;
        this.background = background;
        watermarks = new Watermarks(store, compiler);
        task = tasks.add("Monitoring views", Tasks.LEISURELY, this::look);
        store.listeners().onChange(List.of(State::schema, State::mirrors), task::wake);
    }

    public synchronized Report look() {
        List<RunStatus> statuses = background.refreshable().statuses();
        State state = store.state();
        Instant now = store.clock().instant();
        Set<Long> ids =
                state.schema().definitions().stream().map(Definition::id).collect(Collectors.toSet());
        firstSeen.keySet().retainAll(ids);
        watermarks.retain(ids);
        lags.keySet().retainAll(ids);
        List<ViewHealth> views = new ArrayList<>();
        Map<Key, Alert> holding = new LinkedHashMap<>();
        for (RunStatus status : statuses) {
            ViewDefinition view = status.view();
            RunResult result = state.runs(view.id()).result();
            Timing.Success success = status.timing().success();
            long since =
                    success != null ? success.startedAt() : firstSeen.computeIfAbsent(view.id(), id -> status.now());
            AlertRules rules = new AlertRules(status.settings());
            ViewHealth health = new ViewHealth(
                    view,
                    result == null ? 0 : result.version(),
                    result == null ? Timing.NEVER : result.generatedAt(),
                    named(result == null ? Map.of() : result.sources(), state.schema()),
                    watermark(view, status.settings(), state, status.now()),
                    Math.max(0, status.now() - since),
                    result == null ? 0 : result.lateRows());
            rules.freshness(health, status.now());
            rules.runs(status, result);
            views.add(health);
            gather(view, rules.found(), now, holding);
        }
        for (ManagedView view : state.schema().all(ManagedView.class)) {
            ManagedViewScheduler.Status status = background.managed().status(view);
            Checkpoint checkpoint = state.checkpoint(view.id()).orElse(null);
            Settings settings = view.settings();
            AlertRules rules = new AlertRules(settings);
            ViewHealth health = new ViewHealth(
                    view,
                    state.version(view.id()).version(),
                    checkpoint == null ? Timing.NEVER : checkpoint.takenAt(),
                    named(checkpoint == null ? Map.of() : checkpoint.sources(), state.schema()),
                    checkpoint == null ? null : watermark(view, settings, state, now.toEpochMilli()),
                    status.lagMillis(),
                    0);
            rules.freshness(health, now.toEpochMilli());
            rules.failures(status.failuresInARow(), status.lastError());
            rules.duration(
                    status.lagMillis() > 0 ? status.lastMillis() : 0,
                    settings.get(ObjectSettings.TARGET_LAG),
                    "target_lag");
            views.add(health);
            gather(view, rules.found(), now, holding);
        }
        MirrorAlerts.of(state, store.part(Mirrors.class))
                .forEach((id, found) -> gather(state.schema().find(id).orElseThrow(), found, now, holding));
        alerts.forEach((key, alert) -> logUnless(holding.containsKey(key), new Alert.Event(alert, false, now)));
        holding.forEach((key, alert) -> logUnless(alerts.containsKey(key), new Alert.Event(alert, true, now)));
        alerts = holding;
        Map<QualifiedName, LagHistory> histories = new HashMap<>();
        for (ViewHealth health : views) {
            LagHistory history = lags.computeIfAbsent(health.view().id(), id -> new LagHistory());
            history.add(now, health.ageMillis());
            histories.put(health.view().name(), history);
        }
        // A view ages, and so may come to need an alert, while nothing is committed.
        if (!views.isEmpty() || !state.mirrors().isEmpty()) {
            task.wakeLater();
        }
        return new Report(views, List.copyOf(holding.values()), List.copyOf(events), histories);
    }

    private ViewHealth.@Nullable Watermark watermark(ViewDefinition view, Settings settings, State state, long now) {
        String column = settings.get(ScheduleSettings.WATERMARK_COLUMN);
        return column.isEmpty() ? null : watermarks.of(view, column, state, now);
    }

    private static Map<String, TableVersion> named(Map<Long, TableVersion> versions, Schema schema) {
        Map<String, TableVersion> named = new LinkedHashMap<>();
        versions.forEach((id, version) ->
                schema.find(id).ifPresent(source -> named.put(source.name().toString(), version)));
        return named;
    }

    private void gather(Definition view, Map<String, String> found, Instant now, Map<Key, Alert> holding) {
        found.forEach((kind, message) -> {
            Key key = new Key(view.id(), kind);
            Alert earlier = alerts.get(key);
            holding.put(key, new Alert(view.name(), kind, message, earlier == null ? now : earlier.since()));
        });
    }

    private void logUnless(boolean unchanged, Alert.Event event) {
        if (!unchanged) {
            Alert alert = event.alert();
            LOG.log(
                    event.started() ? System.Logger.Level.WARNING : System.Logger.Level.INFO,
                    "Alert " + alert.kind() + " on " + alert.view()
                            + (event.started() ? " started: " + alert.message() : " ended"));
            events.addLast(event);
            if (events.size() > EVENTS_KEPT) {
                events.removeFirst();
            }
        }
    }
}
