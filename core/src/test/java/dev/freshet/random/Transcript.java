package dev.freshet.random;

import dev.freshet.Freshet;
import dev.freshet.Result;
import dev.freshet.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A new database that remembers its statements, so that they can be given as a script. */
final class Transcript implements AutoCloseable {
    private static final String PLAINLY = " SETTINGS view_read_mode = 'live', enable_materialized_view_rewrite = 0";

    // With so little memory DuckDB takes one thread, which leaves the other cores to other scenarios.
    private static final String MEMORY = "250000000";

    private final Freshet freshet;
    private final Session session;
    private final List<String> statements = new ArrayList<>();

    Transcript(Scenario.Memory memory) {
        freshet = Freshet.temporary(
                memory == Scenario.Memory.OFF
                        ? Map.of("max_server_memory_usage", MEMORY, "max_view_memory_usage", "0")
                        : Map.of("max_server_memory_usage", MEMORY));
        session = freshet.session();
    }

    Result run(String statement) {
        statements.add(statement);
        return session.execute(statement);
    }

    /** The answer that all others must equal: the one that no view's storage has a part in. */
    Answer plainAnswer(Relation query) {
        return Answer.of(session.execute(plainQuery(query)));
    }

    String plainQuery(Relation query) {
        return Named.onTables(query) + PLAINLY;
    }

    /** For a question that changes nothing, and that a script can do without. */
    String ask(String query) {
        return session.execute(query).toString().strip();
    }

    List<String> script(String... last) {
        return Stream.concat(statements.stream(), Stream.of(last)).toList();
    }

    @Override
    public void close() {
        session.close();
        freshet.close();
    }
}
