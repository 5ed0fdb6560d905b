package dev.freshet.statement;

import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.storage.commit.Write;

/** Runs a writing statement again, with its views read plainly, if it fails in a way that lag could have caused. */
public record LiveFallback(Caller caller, QueryPlanner planner, Reply reply) {
    public void run(Runnable statement) {
        try {
            statement.run();
        } catch (QueryException failure) {
            if (!planner.fallBack(failure)
                    || caller.cancellation().isDue()
                    || caller.lastWrite().filter(Write::reachedCommit).isPresent()) {
                throw failure;
            }
            reply.warnings().clear();
            statement.run();
        }
    }
}
