package dev.freshet.advice;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.StatementConstants;
import dev.freshet.rewrite.MatchContext;
import dev.freshet.sql.parser.Parser;
import dev.freshet.storage.commit.Snapshot;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** One round of working out advice: for whom it is, and the definitions and the sizes that it goes by. */
record Study(Snapshot snapshot, Authority reader) {
    /** No database has this name, so a query that is planned in it must name its tables in full. */
    private static final String NO_DATABASE = "";

    private static final System.Logger LOG = System.getLogger(Study.class.getName());

    State state() {
        return snapshot.state();
    }

    /** An analyzer with the reader's rights. */
    Analyzer analyzer(String database, Map<String, String> settings, Instant now) {
        return new Analyzer(
                snapshot.schema(),
                new Environment(QuerySettings.GROUP.of(settings), database, now),
                new LocalSources(snapshot.store(), state(), snapshot.cancellation()),
                reader.withoutSession());
    }

    /** Plans a query that the advice has printed, as whoever runs its CREATE will. */
    Plan plan(String sql) {
        return analyzer(NO_DATABASE, Map.of(), Instant.EPOCH).query(Parser.query(sql));
    }

    Optional<TableDefinition> table(Plan.Scan scan) {
        return snapshot.schema()
                .find(scan.tableId())
                .filter(each -> each instanceof TableDefinition table
                        && table.storedName().equals(scan.table()))
                .map(TableDefinition.class::cast);
    }

    long rows(TableDefinition table) {
        return state().version(table.id()).rows();
    }

    /** Does work in a snapshot of its own, which a failure may end. */
    <T> Optional<T> apart(Function<Snapshot, T> work) {
        return attempt(() -> {
            try (Snapshot own = snapshot.store().read(snapshot.cancellation())) {
                return work.apply(own);
            }
        });
    }

    /** A query that can no longer be planned or run gets no advice. Its error is not shown, as it may quote another user's text. */
    <T> Optional<T> attempt(Supplier<T> work) {
        snapshot.cancellation().check();
        try {
            return Optional.of(work.get());
        } catch (QueryException failure) {
            snapshot.cancellation().check();
            LOG.log(System.Logger.Level.TRACE, "A query is left out of the advice", failure);
            return Optional.empty();
        } catch (RuntimeException bug) {
            // One user's odd query must not take the advice from all the others.
            LOG.log(System.Logger.Level.WARNING, "Advising on a query failed", bug);
            return Optional.empty();
        }
    }

    /** Matches as a statement at that moment would. The plans are only looked at. */
    MatchContext context(Instant moment) {
        StatementConstants constants = new StatementConstants(snapshot);
        return new MatchContext() {
            @Override
            public Optional<Expression.Literal> valueOf(Expression constant) {
                return constants.evaluate(constant);
            }

            @Override
            public Instant now() {
                return moment;
            }

            @Override
            public Plan fetched(Plan rows) {
                return Plans.empty(rows.columns());
            }
        };
    }
}
