package dev.freshet.query;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.connector.Analyzers;
import dev.freshet.context.Cancellation;
import dev.freshet.context.SessionState;
import dev.freshet.format.Formats;
import dev.freshet.format.Inputs;
import dev.freshet.function.Environment;
import dev.freshet.session.Instance;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Activity;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.function.Function;

/** Gives a scheduled run the surroundings of a statement that has no client. */
public record BackgroundAnalyzers(Instance instance) implements Analyzers {
    @Override
    public <T> T lend(
            Environment environment, Cancellation cancellation, Function<Function<Snapshot, Analyzer>, T> work) {
        try (Inputs inputs = new Inputs(instance.files(), instance.store().scratchFolder(), cancellation)) {
            Execution execution = new Execution(
                    instance,
                    new SessionState(instance.defaults()),
                    environment,
                    new Activity(
                            "",
                            Authority.background(instance.store().state().accounts()),
                            environment.database(),
                            environment.now(),
                            cancellation),
                    Formats.writer("Null", OutputStream.nullOutputStream(), environment.settings()),
                    InputStream.nullInputStream(),
                    inputs,
                    new ArrayList<>(),
                    new LiveFallback(),
                    new Reading(),
                    () -> {});
            return work.apply(execution::analyzer);
        }
    }
}
