package dev.freshet.query;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.connector.Analyzers;
import dev.freshet.context.Cancellation;
import dev.freshet.format.ClientData;
import dev.freshet.format.Inputs;
import dev.freshet.format.file.FileAccess;
import dev.freshet.format.remote.Downloads;
import dev.freshet.function.Environment;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.system.Counters;
import dev.freshet.system.Reads;
import dev.freshet.system.SystemCatalog;
import dev.freshet.view.managed.ViewCompiler;
import dev.freshet.view.memory.ResidentViews;
import java.util.function.Function;

/** What the queries of all statements share, in one database. */
public record Queries(
        Store store,
        ViewCompiler compiler,
        ResidentViews residents,
        SystemCatalog systemTables,
        Counters counters,
        FileAccess files)
        implements Analyzers {

    @Override
    public <T> T lend(
            Environment environment, Cancellation cancellation, Function<Function<Snapshot, Analyzer>, T> work) {
        try (Inputs inputs = new Inputs(
                files, store.scratchFolder(), cancellation, ClientData.NONE, Downloads.of(store, cancellation))) {
            Authority authority = Authority.background(store.state().accounts());
            return work.apply(
                    new QueryPlanner(this, environment, authority, inputs, new ReadNotes(new Reads()))::analyzer);
        }
    }
}
