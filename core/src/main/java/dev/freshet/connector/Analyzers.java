package dev.freshet.connector;

import dev.freshet.analyze.Analyzer;
import dev.freshet.context.Cancellation;
import dev.freshet.function.Environment;
import dev.freshet.storage.commit.Snapshot;
import java.util.function.Function;

/** Lends background work what a statement's queries have: system tables, files and managed views. */
public interface Analyzers {
    /** The work gets an analyzer for each snapshot. What that reads stays readable until the work returns. */
    <T> T lend(Environment environment, Cancellation cancellation, Function<Function<Snapshot, Analyzer>, T> work);
}
