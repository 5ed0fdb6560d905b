package dev.freshet.query;

import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.managed.ViewRead;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a writing statement again, with views read Live, if it fails after a Hybrid read. A pending change, like a view that
 * is evaluated once for several uses, can meet rows and columns that the statement leaves out, and lag must not make a statement fail.
 */
public final class LiveFallback {
    private boolean readChanges;
    private boolean sharedViews;
    private boolean sharesViews = true;
    private @Nullable Write write;

    public static void run(Execution execution, Consumer<Execution> statement) {
        LiveFallback seen = execution.fallback();
        try {
            statement.accept(execution);
        } catch (QueryException failure) {
            if (!(seen.stopSharing() || seen.readChanges)
                    || execution.cancellation().isDue()
                    || (seen.write != null && seen.write.reachedCommit())) {
                throw failure;
            }
            execution.warnings().clear();
            statement.accept(execution.with(Map.of(QuerySettings.VIEW_READ_MODE.name(), "live")));
        }
    }

    /** From here on the statement changes another system, and must not run twice. */
    public void forgo() {
        readChanges = false;
        sharedViews = false;
    }

    boolean sharesViews() {
        return sharesViews;
    }

    void noteShared() {
        sharedViews = true;
    }

    /** After a failure. Returns whether any view was shared, and so whether another attempt may do better. */
    public boolean stopSharing() {
        sharesViews = !sharedViews;
        return sharedViews;
    }

    /** The statement's latest write, if it has begun one. */
    public Optional<Write> lastWrite() {
        return Optional.ofNullable(write);
    }

    public ViewRead watch(ViewRead read) {
        readChanges |= read.route() == ViewRead.Route.HYBRID;
        return read;
    }

    public Write watch(Write started) {
        write = started;
        return started;
    }
}
