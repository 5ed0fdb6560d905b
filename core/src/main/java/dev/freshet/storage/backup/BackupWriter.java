package dev.freshet.storage.backup;

import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.State;
import dev.freshet.collect.Lists;
import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.Attachment;
import dev.freshet.engine.duckdb.TableChain;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Place;
import dev.freshet.storage.commit.Journal;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.folder.DiskSpace;
import dev.freshet.storage.table.DroppedTables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Writes a backup from one snapshot. It locks no object. */
public record BackupWriter(Store store, Shelves shelves, Cancellation cancellation) {
    private static final Duration BETWEEN_TRIES = Duration.ofMillis(20);

    /**
     * What goes into a backup.
     *
     * @param takes picks among the DuckDB tables, by name
     */
    public record Contents(State state, Predicate<String> takes) {}

    /** Temporary tables are their sessions' alone, and dropped ones are on their way out, so nothing of them is copied. */
    public static Contents everything(State all) {
        List<Definition> left = Lists.concat(
                all.schema().withDetached().stream()
                        .filter(each -> Place.isTemporary(each.name().database()))
                        .toList(),
                DroppedTables.parts(all.dropped().values()));
        State kept = all;
        for (Definition definition : left) {
            kept = kept.without(definition).withDropped(definition.id(), null);
        }
        for (String database : all.schema().databases()) {
            if (Place.isTemporary(database)) {
                kept = kept.withSchema(kept.schema().withoutDatabase(database));
            }
        }
        Set<Long> ids = left.stream().map(Definition::id).collect(Collectors.toSet());
        return new Contents(kept, table -> !ids.contains(DroppedTables.ownerOf(table)));
    }

    /** The function picks the contents from the snapshot's state. */
    public void write(boolean isOfEverything, Function<State, Contents> pick) {
        Shelf shelf = shelves.own();
        Shelf base = shelves.statedBase().orElse(null);
        try {
            shelf.store(isOfEverything && base == null, (data, name) -> {
                Manifest.Base reference = null;
                if (base == null) {
                    writeFile(
                            store.attach(data, false),
                            data,
                            transaction -> new TableChain(transaction, List.of()),
                            pick);
                } else {
                    try (Chain chain = Chain.open(store, shelves, base, Optional.empty(), cancellation)) {
                        reference = Shelves.reference(shelf, base, chain.checksum());
                        writeFile(store.attachSmall(data), data, chain::tables, pick);
                    }
                }
                return Manifest.of(name, data, isOfEverything, reference);
            });
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE,
                    "Cannot write the backup %s: %s".formatted(shelf, FileErrors.describe(failure)),
                    failure);
        }
    }

    private void writeFile(
            Attachment copy, Path data, Function<Transaction, TableChain> earlier, Function<State, Contents> pick)
            throws IOException {
        try (copy) {
            try (Snapshot snapshot = store.read(cancellation)) {
                Transaction transaction = snapshot.transaction();
                Journal.Loaded all = Journal.load(transaction, Journal.NAME);
                Contents contents = pick.apply(all.state());
                List<String> tables = transaction.tables(null).stream()
                        .filter(table -> !table.equals(Journal.NAME) && contents.takes.test(table))
                        .toList();
                earlier.apply(transaction)
                        .append(copy, tables, new DiskSpace(requireNonNull(data.getParent()))::requireRoom);
                Journal.write(
                        transaction, copy.qualify(Journal.NAME), new Journal.Loaded(contents.state, all.lastId()));
                transaction.commit();
            }
            await(copy::tryCheckpoint);
        } finally {
            store.idle().closeAll();
        }
        await(copy::isReleased);
        copy.syncAndUnlock();
    }

    /** Waits for a step that open transactions hold up, and ends the idle ones meanwhile. */
    private void await(BooleanSupplier done) {
        store.idle().closeAll();
        while (!done.getAsBoolean()) {
            cancellation.check();
            LockSupport.parkNanos(BETWEEN_TRIES.toNanos());
            store.idle().closeAll();
        }
    }
}
