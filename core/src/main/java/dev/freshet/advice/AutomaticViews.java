package dev.freshet.advice;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;

import dev.freshet.access.Account;
import dev.freshet.access.Authority;
import dev.freshet.access.Definer;
import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StoredQuery;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.AdviceSettings;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.query.Queries;
import dev.freshet.schedule.Background;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import dev.freshet.view.Warnings;
import dev.freshet.view.managed.StageStores;
import dev.freshet.view.managed.VersionedSources;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Makes the advised views that have paid for themselves, and drops them when they are unread, over the budget or in a statement's way. */
public final class AutomaticViews {
    /**
     * The database of these views, by which they are known after a restart. As with those of temporary tables, no grant reaches into it,
     * nobody can make a view there, and listings and backups leave it out.
     */
    public static final String DATABASE = Place.TEMPORARY + ".automatic";

    private static final System.Logger LOG = System.getLogger(AutomaticViews.class.getName());
    private static final String PREFIX = "automatic_";
    private static final int MIN_RUNS = 5;

    /** Building a view takes about as long as so many of its queries. */
    private static final int QUERIES_FOR_A_BUILD = 3;

    /** New views leave this share of the budget free, so that a little growth drops none. */
    private static final double RESERVE = 0.2;

    /** No row policy applies inside such a view. A reader's own is part of the query that it would have to match. */
    private static final Definer OWNER = new Definer(Account.DEFAULT.name(), SqlSecurity.Kind.NONE, null);

    private final Store store;
    private final Queries queries;
    private final Background background;
    private final Advisor advisor;
    private final UnreadViews unread;
    private final Settings settings;
    private final Cancellation closing;
    private final Task task;

    /** Tables that have lost a view get no other until then, or one could be made and dropped at each round. */
    private final Map<QualifiedName, Instant> pausedUntil = new ConcurrentHashMap<>();

    private Instant lastRound;

    public AutomaticViews(
            Tasks tasks,
            Queries queries,
            Background background,
            Advisor advisor,
            UnreadViews unread,
            Settings settings) {
        this.store = queries.store();
        this.queries = queries;
        this.background = background;
        this.advisor = advisor;
        this.unread = unread;
        this.settings = settings;
        closing = tasks.closing();
        lastRound = store.clock().instant();
        task = tasks.add("Keeping automatic views", Tasks.PROMPT, this::step);
    }

    static boolean isAutomatic(Definition definition) {
        return definition.name().database().equals(DATABASE);
    }

    private static List<ManagedView> views(State state) {
        return state.schema().all(ManagedView.class).stream()
                .filter(AutomaticViews::isAutomatic)
                .toList();
    }

    /** Runs a statement. If automatic views are why it is refused, it is run again without them, so they hold up no DDL. */
    public void makeWayFor(Cancellation cancellation, Runnable statement) {
        while (true) {
            try {
                statement.run();
                return;
            } catch (QueryException failure) {
                // Such a refusal comes after the check of privileges and before the commit, and names the views.
                List<ManagedView> blamed = views(store.state()).stream()
                        .filter(view -> Set.of(HAVE_DEPENDENT_OBJECTS, ALTER_OF_COLUMN_IS_FORBIDDEN)
                                        .contains(failure.code())
                                && failure.reason().contains(view.name().toString()))
                        .toList();
                if (blamed.isEmpty()) {
                    throw failure;
                }
                Duration pause = settings.get(AdviceSettings.INTERVAL).plusSeconds(1);
                blamed.forEach(view -> drop(view, "a statement needed it gone", pause, cancellation));
            }
        }
    }

    private void step() {
        if (!settings.get(AdviceSettings.AUTOMATIC_VIEWS)) {
            views(store.state()).forEach(view -> drop(view, "automatic_views is off", Duration.ZERO, closing));
            return;
        }
        Duration interval = settings.get(AdviceSettings.INTERVAL);
        task.wakeIn(interval.toMillis());
        dropOverBudget();
        Instant now = store.clock().instant();
        if (Duration.between(lastRound, now).abs().compareTo(interval) >= 0) {
            lastRound = now;
            pausedUntil.values().removeIf(now::isAfter);
            unread.all(store.state().schema()).stream()
                    .filter(each -> isAutomatic(each.view()))
                    .forEach(each -> drop(each.view(), "nobody reads it", interval, closing));
            make(now);
        }
    }

    private void dropOverBudget() {
        State state = store.state();
        List<ManagedView> smallestFirst = views(state).stream()
                .sorted(Comparator.comparingLong(view -> state.storedRows(view.id())))
                .toList();
        long rows = 0;
        for (int i = 0; i < smallestFirst.size(); i++) {
            rows += state.storedRows(smallestFirst.get(i).id());
            if (i >= settings.get(AdviceSettings.MAX_VIEWS) || rows > settings.get(AdviceSettings.MAX_ROWS)) {
                drop(smallestFirst.get(i), "it is over the budget", settings.get(AdviceSettings.UNREAD_TIME), closing);
            }
        }
    }

    private void make(Instant now) {
        State state = store.state();
        List<ManagedView> views = views(state);
        long places = settings.get(AdviceSettings.MAX_VIEWS) - views.size();
        if (places <= 0) {
            return;
        }
        // The size of a view that is not built is not known, so it is taken to have its even share of the budget.
        long budget = settings.get(AdviceSettings.MAX_ROWS);
        double room = (1 - RESERVE) * (double) budget
                - views.stream()
                        .mapToDouble(view -> state.checkpoint(view.id()).isPresent()
                                ? (double) state.storedRows(view.id())
                                : (double) budget / (double) settings.get(AdviceSettings.MAX_VIEWS))
                        .sum();
        List<Advice> advice;
        try (Snapshot snapshot = store.read(closing)) {
            // Older runs cannot speak for a view, or one that was dropped as unread would come straight back.
            Instant since = now.minus(settings.get(AdviceSettings.UNREAD_TIME));
            advice = advisor.advise(
                    snapshot, Authority.background(snapshot.state().accounts()), since);
        }
        for (Advice each : advice) {
            if (places > 0 && (double) each.rows() <= room && isDue(each, state) && create(each)) {
                places--;
                room -= (double) each.rows();
            }
        }
    }

    /** A mirror follows its source's DDL by itself, and no view may stand in the way of that. */
    private boolean isDue(Advice advice, State state) {
        return advice.runs() >= MIN_RUNS
                && advice.benefitMillis() > QUERIES_FOR_A_BUILD * advice.queryMillis() / (double) advice.runs()
                && advice.tables().stream()
                        .map(TableDefinition::name)
                        .noneMatch(name -> pausedUntil.containsKey(name)
                                || state.mirror(name.database()).isPresent());
    }

    private boolean create(Advice advice) {
        QualifiedName name = new QualifiedName(DATABASE, PREFIX + advice.name().table());
        try (Write write = store.write(schema -> List.of(), closing)) {
            if (write.schema().find(name).isPresent()
                    || !advice.tables().stream().allMatch(write.schema()::holds)) {
                return false;
            }
            Query query = Parser.query(advice.query());
            Analyzer analyzer = VersionedSources.analyzer(write);
            List<String> columns =
                    analyzer.query(query).columns().stream().map(Column::name).toList();
            StoredQuery stored = new StoredQuery(
                    query,
                    advice.name().database(),
                    Map.of(),
                    OWNER,
                    columns,
                    analyzer.named(),
                    StoredQuery.columnsOf(analyzer.named(), write.schema()));
            ManagedView view = new ManagedView(
                    new ViewDefinition.Header(write.newId(), name, stored, List.of(), null), List.of(), Map.of());
            write.change(state ->
                    state.withSchema(state.schema().withDatabase(DATABASE)).with(view));
            // The tables are not locked, so one may have been dropped or altered by the time of the commit.
            write.require(state -> {
                if (!advice.tables().stream().allMatch(state.schema()::holds)) {
                    throw new QueryException(ABORTED, "A table of the view has changed");
                }
            });
            queries.compiler().compile(view, write);
            write.commit();
            LOG.log(System.Logger.Level.INFO, "Made the view " + name);
            return true;
        } catch (QueryException failure) {
            closing.check();
            LOG.log(System.Logger.Level.INFO, "The view " + name + " was not made: " + failure.code());
            return false;
        }
    }

    private void drop(ManagedView view, String reason, Duration pause, Cancellation cancellation) {
        Instant until = store.clock().instant().plus(pause);
        view.sources()
                .forEach(table -> pausedUntil.merge(table, until, (one, other) -> one.isAfter(other) ? one : other));
        background.interrupt(view.id());
        try (Write write = store.write(schema -> schema.find(view.id()).stream().toList(), cancellation)) {
            if (write.schema().find(view.id()).isPresent()) {
                StageStores.drop(write, view);
                Warnings.clear(write, view);
                write.change(state -> state.without(view));
                write.commit();
                LOG.log(System.Logger.Level.INFO, "Dropped the view " + view.name() + ", as " + reason);
            }
        }
    }
}
