package dev.freshet.mirror;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.catalog.mirror.MirroredTable;
import dev.freshet.connector.source.LogPosition;
import dev.freshet.connector.source.RefusedTable;
import dev.freshet.connector.source.Source;
import dev.freshet.connector.source.SourceSnapshot;
import dev.freshet.connector.source.SourceTable;
import dev.freshet.connector.source.UnfitValue;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.storage.commit.Store;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one mirror up with its source, on a thread of its own. Each round connects, copies the tables whose rows the log cannot
 * bring up to date, and applies the log. Whatever ends a round, the next starts from what is stored.
 */
final class Follower {
    private static final System.Logger LOG = System.getLogger(Follower.class.getName());
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long MAX_PAUSE_MILLIS = 3000;

    private final Store store;
    private final String name;
    private final Progress progress;
    private final Cancellation cancellation = new Cancellation();
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile @Nullable Source connected;

    Follower(Store store, String name, Progress progress) {
        this.store = store;
        this.name = name;
        this.progress = progress;
    }

    void run() {
        try {
            long pause = 0;
            while (!stopping.await(pause, TimeUnit.MILLISECONDS)) {
                pause = attempt()
                        ? 0
                        : Math.min(MAX_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(10, progress.failuresInARow() - 1));
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        } finally {
            ended.countDown();
        }
    }

    /** Asks it to stop. This must be repeated until it has, as it may just be connecting. */
    void interrupt() {
        cancellation.cancel();
        stopping.countDown();
        Source source = connected;
        if (source != null) {
            source.close();
        }
    }

    boolean hasEnded() {
        return ended.getCount() == 0;
    }

    private Mirror mirror() {
        return store.state().mirror(name).orElseThrow();
    }

    private boolean attempt() {
        try (Source source = Connections.open(store, mirror())) {
            connected = source;
            try {
                round(source);
            } catch (OutOfStep changed) {
                LOG.log(
                        System.Logger.Level.INFO,
                        "The mirror %s copies %s again, as %s".formatted(name, changed.tables(), changed.getMessage()));
                change(changed.tables(), table -> table.copied("", 0));
            } catch (UnfitValue unfit) {
                stop(unfit.table(), Remedies.forValue(name, unfit));
            } catch (RefusedTable refused) {
                stop(refused.table(), Remedies.forTable(name, refused.table(), String.valueOf(refused.getMessage())));
            }
            return true;
        } catch (RuntimeException | Error thrown) {
            if (!cancellation.isDue()) {
                String reason = QueryException.of(thrown).reason();
                if (!reason.equals(progress.error())) {
                    LOG.log(
                            System.Logger.Level.WARNING,
                            "The mirror " + name + " failed and will try again: " + reason,
                            thrown instanceof QueryException ? null : thrown);
                }
                progress.failed(reason);
            }
            return false;
        } finally {
            progress.copying(null);
        }
    }

    private void round(Source source) {
        // A table that has lost its key must leave the publication first. Publishing may then change signatures.
        usable(source.describe(mirror().followed()));
        source.publish(mirror().followed());
        LogPosition position = position(source);
        Map<String, SourceTable> tables = usable(source.describe(mirror().followed()));
        try (Applier applier = new Applier(store, name, source, progress, cancellation)) {
            if (!outdated(tables).isEmpty()) {
                try (SourceSnapshot snapshot = source.snapshot()) {
                    tables = usable(snapshot.describe(mirror().followed()));
                    new Copies(
                                    store,
                                    name,
                                    snapshot,
                                    progress,
                                    cancellation,
                                    () -> progress.measure(source, position.offset()))
                            .make(outdated(tables), applier);
                }
            }
            applier.follow(position, tables.values());
        }
        forgetLog();
    }

    private LogPosition position(Source source) {
        Optional<LogPosition> stored = MirrorWrite.position(store.state(), mirror());
        if (stored.isPresent() && source.hasLogFrom(stored.get())) {
            return stored.get();
        } else if (stored.isPresent()) {
            forgetLog();
        }
        LogPosition restarted = source.restartLog();
        commit(write -> write.moveTo(restarted));
        return restarted;
    }

    /** The tables keep their rows, and can be read, until all have been copied again. */
    private void forgetLog() {
        LOG.log(
                System.Logger.Level.WARNING,
                "The source of the mirror " + name + " has lost its log, so all tables are copied again");
        commit(write -> {
            write.mirror().followed().forEach(table -> write.change(table, known -> known.copied("", 0)));
            write.moveTo(null);
        });
        progress.lostLog();
    }

    /** Stops the tables that can no longer be followed, and gives the others. */
    private Map<String, SourceTable> usable(Map<String, SourceTable> described) {
        Map<String, SourceTable> usable = new TreeMap<>();
        for (String table : mirror().followed()) {
            SourceTable source = described.get(table);
            Optional<String> obstacle = source == null
                    ? Optional.of("the source no longer has it")
                    : Optional.of(source.obstacle())
                            .filter(text -> !text.isEmpty())
                            .or(() -> conflict(source));
            obstacle.ifPresentOrElse(
                    reason -> stop(table, Remedies.forTable(name, table, reason)),
                    () -> usable.put(table, requireNonNull(source)));
        }
        return usable;
    }

    /** A table that nobody can read yet takes whatever columns the source has. */
    private Optional<String> conflict(SourceTable source) {
        MirroredTable known = mirror().table(source.name());
        return known.status() == MirroredTable.Status.COPYING
                ? Optional.empty()
                : new TableShape(source).conflict((TableDefinition)
                        store.state().schema().find(known.id()).orElseThrow());
    }

    private List<SourceTable> outdated(Map<String, SourceTable> tables) {
        Mirror mirror = mirror();
        return tables.values().stream()
                .filter(table ->
                        !table.signature().equals(mirror.table(table.name()).signature()))
                .toList();
    }

    private void stop(String table, String reason) {
        LOG.log(
                System.Logger.Level.WARNING,
                "The mirror %s has stopped the table %s, as %s".formatted(name, table, reason));
        change(Set.of(table), known -> known.stopped(reason));
    }

    private void change(Set<String> tables, UnaryOperator<MirroredTable> change) {
        commit(write -> tables.forEach(table -> write.change(table, change)));
    }

    private void commit(Consumer<MirrorWrite> work) {
        MirrorWrite.commit(store, name, cancellation, work);
    }
}
