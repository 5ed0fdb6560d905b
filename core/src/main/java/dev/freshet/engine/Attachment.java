package dev.freshet.engine;

import dev.freshet.function.SqlLiterals;
import java.nio.file.Path;
import java.util.UUID;

/** Another DuckDB file, whose tables all transactions can name until it is closed. */
public final class Attachment implements AutoCloseable {
    private final Engine engine;
    private final String name = "attached_" + UUID.randomUUID().toString().replace("-", "");

    Attachment(Engine engine, Path file, boolean readOnly) {
        this.engine = engine;
        engine.execute("ATTACH %s AS %s (TYPE duckdb%s)"
                .formatted(SqlLiterals.string(file.toString()), name, readOnly ? ", READ_ONLY" : ""));
    }

    String name() {
        return name;
    }

    public String qualify(String table) {
        return name + "." + table;
    }

    /** Leaves all that was committed in the one file. It cannot while a transaction is open that began before the last commit to it. */
    public boolean tryCheckpoint() {
        return engine.tryCheckpoint(name);
    }

    @Override
    public void close() {
        if (engine.isUsable()) {
            engine.execute("DETACH " + name);
            engine.nextLayout();
        }
    }
}
