package dev.freshet.statement.query;

import static dev.freshet.error.ErrorCode.INCOMPATIBLE_COLUMNS;

import dev.freshet.access.Login;
import dev.freshet.context.ChangeAction;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Setting;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.subscription.Change;
import dev.freshet.subscription.Feed;
import dev.freshet.subscription.Feeds;
import dev.freshet.subscription.History;
import dev.freshet.subscription.Messages;
import dev.freshet.type.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** SUBSCRIBE, which sends a query's result and then its changes until it is cancelled or fails. */
public record SubscribeHandler(Caller caller, QueryPlanner planner, Reply reply, Login login, Feeds feeds) {
    /** These cannot change a result, so they do not keep subscribers apart. */
    private static final List<Setting<?>> PERSONAL =
            List.of(QuerySettings.SUBSCRIBE_AFTER, QuerySettings.SUBSCRIBE_HEARTBEAT, QuerySettings.LOG_COMMENT);

    public void run(Statement.Subscribe subscribe) {
        Query query = subscribe.query();
        SubscribedSources.requireCurrent(caller.settings());
        String temporary = caller.authority().temporaryDatabase();
        Object key = List.of(
                SqlText.oneLine(withoutPersonal(query)),
                caller.database(),
                withoutPersonal(caller.settings().changed()),
                caller.authority().identity(),
                temporary != null && caller.schema().hasDatabase(temporary) ? temporary : "");
        feeds.subscribe(
                key,
                feed -> follow(feed, new SubscribedQuery(query, planner, login, feeds, feed, caller.cancellation())));
    }

    /** The last SELECT's other settings stay, as for that SELECT they hold even against those that close the statement. */
    private static Query withoutPersonal(Query query) {
        if (query instanceof Query.SetOperation both) {
            return new Query.SetOperation(
                    both.operator(), both.distinct(), both.left(), withoutPersonal(both.right()), both.position());
        }
        return query.last().withSettings(withoutPersonal(query.last().settings()));
    }

    private static Map<String, String> withoutPersonal(Map<String, String> settings) {
        Map<String, String> shared = new TreeMap<>(settings);
        PERSONAL.forEach(setting -> shared.remove(setting.name()));
        return shared;
    }

    private void follow(Feed feed, SubscribedQuery query) {
        History sent = feed.current(query, caller.cancellation());
        requireGoingOn(query);
        try (Snapshot snapshot = caller.read()) {
            // Another subscriber may do all the computing, so this one says itself which views it needs.
            planner.describer(snapshot).result(query.query());
        }
        List<Field> columns = sent.answer().columns();
        Messages out = new Messages(reply.sink(), columns);
        long known = caller.settings().get(QuerySettings.SUBSCRIBE_AFTER);
        Optional<List<Change>> missed = sent.afterVersion(known);
        if (missed.isPresent()) {
            out.mark(ChangeAction.RESUME, known);
        }
        send(out, sent, missed);
        long quietNanos =
                caller.settings().get(QuerySettings.SUBSCRIBE_HEARTBEAT).toNanos();
        for (long sentAt = System.nanoTime(); ; ) {
            History latest = feed.await(sent.step(), query, caller.cancellation());
            requireGoingOn(query);
            if (!latest.answer().columns().equals(columns)) {
                throw new QueryException(INCOMPATIBLE_COLUMNS, "The query's columns have changed. Subscribe again");
            } else if (latest.step() > sent.step()) {
                send(out, latest, latest.afterStep(sent.step()));
                sentAt = System.nanoTime();
            } else if (quietNanos > 0 && System.nanoTime() - sentAt >= quietNanos) {
                out.mark(ChangeAction.HEARTBEAT, latest.version());
                out.send();
                sentAt = System.nanoTime();
            }
            sent = latest;
        }
    }

    private void requireGoingOn(SubscribedQuery query) {
        if (Thread.currentThread().isInterrupted()) {
            caller.cancellation().cancel();
        }
        caller.cancellation().check();
        feeds.requireOpen();
        query.authority(planner.queries().store().state());
    }

    private static void send(Messages out, History history, Optional<List<Change>> changes) {
        changes.ifPresentOrElse(all -> all.forEach(out::change), () -> out.reset(history));
        out.send();
    }
}
