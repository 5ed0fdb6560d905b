package dev.freshet.engine.duckdb;

import dev.freshet.engine.duckdb.print.SqlLiterals;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/** Another DuckDB file, whose tables all transactions can name until it is closed. */
public final class Attachment implements AutoCloseable {
    private final Engine engine;
    private final Path file;
    private final String name = "attached_" + UUID.randomUUID().toString().replace("-", "");
    private final Set<Runner> earlier;
    private final Set<Runner> holders = new HashSet<>();

    /** @param options are added to those of DuckDB's ATTACH */
    Attachment(Engine engine, Path file, String options) {
        this.engine = engine;
        this.file = file;
        earlier = engine.openTransactions();
        engine.execute("ATTACH %s AS %s (TYPE duckdb%s)".formatted(SqlLiterals.string(file.toString()), name, options));
    }

    /** The name under which the file is attached. It fails after a reopening, as a new transaction would not know the name. */
    String name() {
        if (!engine.isUsable()) {
            throw Runner.reopened();
        }
        return name;
    }

    public String qualify(String table) {
        return name() + "." + table;
    }

    /** Moves all that was committed from the attached file's log into the file. This returns false while a transaction is open that began before the last commit to it. */
    public boolean tryCheckpoint() {
        return engine.tryCheckpoint(name);
    }

    /** After the close, the file stays open and locked until the transactions that began beside it have ended. */
    public boolean isReleased() {
        return Collections.disjoint(engine.openTransactions(), holders);
    }

    /** Syncs the file and gives up its lock, though other transactions may still hold the file open. This relies on POSIX, which ends a process's lock when it closes any of the file's descriptors. */
    public void syncAndUnlock() throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.force(true);
        }
    }

    @Override
    public void close() {
        if (engine.isUsable()) {
            engine.execute("DETACH " + name);
            engine.nextLayout();
            holders.addAll(engine.openTransactions());
            holders.removeAll(earlier);
        }
    }
}
