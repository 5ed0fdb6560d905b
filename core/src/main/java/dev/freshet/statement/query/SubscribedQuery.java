package dev.freshet.statement.query;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.access.Authority;
import dev.freshet.access.Login;
import dev.freshet.analyze.Analyzer;
import dev.freshet.block.Block;
import dev.freshet.catalog.State;
import dev.freshet.context.Cancellation;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.Inputs;
import dev.freshet.function.Environment;
import dev.freshet.function.Stability;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.QueryPlanner;
import dev.freshet.query.ReadNotes;
import dev.freshet.sql.tree.Query;
import dev.freshet.statement.Caller;
import dev.freshet.statement.CountingSink;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.subscription.Answer;
import dev.freshet.subscription.Basis;
import dev.freshet.subscription.Feed;
import dev.freshet.subscription.Feeds;
import dev.freshet.system.Activity;
import dev.freshet.type.Field;
import dev.freshet.view.managed.VersionedSources;
import dev.freshet.view.managed.ViewCompiler;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Computes a subscription's result anew, as a SELECT under the rights that the subscriber has by then. */
record SubscribedQuery(Query query, QueryPlanner first, Login login, Feeds feeds, Feed feed, Cancellation subscriber)
        implements Feed.Query {

    /** Fails if the login has lapsed. */
    Authority authority(State state) {
        return first.authority()
                .renewed(
                        state.accounts(), login, first.queries().store().clock().instant());
    }

    @Override
    public Answer run(@Nullable Basis last) {
        Store store = first.queries().store();
        Settings settings = first.environment().settings();
        // The limits on time hold for each run, since the subscription has no end.
        Cancellation cancellation = Cancellation.anyOf(List.of(subscriber));
        cancellation.limitTo(settings, QuerySettings.MAX_EXECUTION_TIME);
        cancellation.limitTo(feeds.limits(), ObjectSettings.MAX_STATEMENT_TIME);
        cancellation.limitMemoryTo(subscriber.memoryLimit());
        Environment environment = new Environment(
                settings,
                first.environment().database(),
                store.clock().instant(),
                null,
                first.environment().user());
        ReadNotes notes = first.notes().ofOneRun();
        try (Inputs inputs = new Inputs(first.queries().files(), store.scratchFolder(), cancellation)) {
            while (true) {
                State before = store.state();
                Basis basis = last != null && last.hasDefinitionsOf(before) ? last : basis(environment, cancellation);
                Authority authority = authority(basis.definitions());
                Gatherer rows = new Gatherer();
                Activity activity =
                        new Activity("", authority, environment.database(), environment.now(), cancellation);
                State read = new SelectHandler(
                                new Caller(store, first.queries().systemTables(), environment, authority, cancellation),
                                new QueryPlanner(first.queries(), environment, authority, inputs, notes),
                                new Reply(
                                        CountingSink.around(rows, activity),
                                        activity,
                                        inputs::scratchFile,
                                        new ArrayList<>(),
                                        () -> {}))
                        .run(query);
                // Rows that were committed after a right was taken away must not go out.
                if (basis.definitions().accounts().equals(read.accounts())) {
                    return new Answer(basis.withRowsOf(read, before), rows.columns, rows.rows, rows.bytes);
                }
            }
        } catch (QueryException failure) {
            throw notes.shown(failure);
        }
    }

    /** Finds the tables under the query, and refuses one that a managed view could not have. */
    private Basis basis(Environment environment, Cancellation cancellation) {
        try (Snapshot snapshot = first.queries().store().read(cancellation)) {
            State state = snapshot.state();
            Analyzer analyzer = new Analyzer(
                    state.schema(),
                    environment,
                    new SubscribedSources(new VersionedSources(snapshot)),
                    authority(state));
            Analyzer.Result result = analyzer.result(query);
            if (result.totals() != null) {
                throw new QueryException(
                        NOT_IMPLEMENTED, "A subscription has no place for WITH TOTALS. Use WITH ROLLUP");
            }
            ViewCompiler.requireRepeatable("A subscription", result.rows());
            Set<Long> tables =
                    Plans.scans(result.rows()).stream().map(Plan.Scan::tableId).collect(Collectors.toSet());
            boolean changesUnseen =
                    state.schema().remoteTables().stream().anyMatch(table -> tables.contains(table.id()))
                            || Plans.nodes(result.rows()).stream()
                                    .flatMap(node -> node.expressions().stream())
                                    .anyMatch(value -> Expressions.has(value, Stability.STATEMENT));
            return new Basis(state, tables, changesUnseen, state);
        }
    }

    private final class Gatherer implements ResultSink {
        private final List<List<@Nullable Object>> rows = new ArrayList<>();
        private List<Field> columns = List.of();
        private long bytes;

        @Override
        public void start(List<Field> given) {
            columns = given;
        }

        @Override
        public void write(Block block) {
            List<List<@Nullable Object>> more = block.rows();
            bytes += Answer.bytesOf(more);
            feeds.requireRoom(feed, bytes);
            rows.addAll(more);
        }
    }
}
