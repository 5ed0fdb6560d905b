package dev.freshet.storage.backup;

import static dev.freshet.error.ErrorCode.BACKUP_ALREADY_EXISTS;
import static dev.freshet.error.ErrorCode.BACKUP_DAMAGED;
import static dev.freshet.error.ErrorCode.BACKUP_NOT_FOUND;
import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.CANNOT_RESTORE_DATABASE;
import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;
import static java.util.Objects.requireNonNull;

import dev.freshet.access.Account;
import dev.freshet.access.Accounts;
import dev.freshet.access.Holders;
import dev.freshet.access.RowPolicy;
import dev.freshet.access.SettingsProfile;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.State;
import dev.freshet.catalog.Workload;
import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.Attachment;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.UserFunction;
import dev.freshet.storage.commit.Journal;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.folder.DiskSpace;
import dev.freshet.storage.folder.Draft;
import dev.freshet.storage.folder.Folder;
import dev.freshet.storage.folder.Folders;
import dev.freshet.type.Quoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A backup is a database's folder, written from one snapshot. It takes no lock, and gets its name only when it is whole. */
public record Backups(Store store) {
    private static final Duration BETWEEN_TRIES = Duration.ofMillis(20);

    public void create(Path target, Cancellation cancellation) {
        requireFree(target);
        try (Draft draft = new Draft(store.scratchFolder(), target)) {
            Files.createDirectories(draft.path());
            Attachment copy = store.attach(Folder.dataFile(draft.path()), false);
            try (copy) {
                try (Snapshot snapshot = store.read(cancellation)) {
                    Transaction transaction = snapshot.transaction();
                    copyTables(snapshot, copy, new DiskSpace(draft.path()));
                    transaction.commit();
                }
                await(copy::tryCheckpoint, cancellation);
            } finally {
                store.idle().closeAll();
            }
            await(copy::isReleased, cancellation);
            copy.syncAndUnlock();
            Folder.writeFormat(draft.path(), draft.path());
            requireFree(target);
            Files.move(draft.path(), target, StandardCopyOption.ATOMIC_MOVE);
            Folders.sync(requireNonNull(target.getParent()));
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE,
                    "Cannot write the backup %s: %s".formatted(target, FileErrors.describe(failure)),
                    failure);
        }
    }

    /** Temporary tables are their sessions' alone, so neither their rows nor their definitions are copied. */
    private static void copyTables(Snapshot snapshot, Attachment copy, DiskSpace space) {
        Transaction transaction = snapshot.transaction();
        List<Definition> temporary = snapshot.schema().withDetached().stream()
                .filter(each -> Place.isTemporary(each.name().database()))
                .toList();
        List<String> databases = snapshot.schema().databases().stream()
                .filter(Place::isTemporary)
                .toList();
        for (String table : transaction.tables(null)) {
            if ((databases.isEmpty() || !table.equals(Journal.NAME))
                    && temporary.stream().noneMatch(each -> table.matches("[tv]" + each.id() + "(_.*)?"))) {
                space.requireRoom();
                transaction.copyTable(table, copy.qualify(table));
            }
        }
        if (!databases.isEmpty()) {
            Journal.Loaded all = Journal.load(transaction, Journal.NAME);
            State kept = all.state();
            for (Definition definition : temporary) {
                kept = kept.without(definition);
            }
            for (String database : databases) {
                kept = kept.withSchema(kept.schema().withoutDatabase(database));
            }
            Journal.write(transaction, copy.qualify(Journal.NAME), new Journal.Loaded(kept, all.lastId()));
        }
    }

    /** Waits for a step that open transactions hold up, and ends the idle ones meanwhile. */
    private void await(BooleanSupplier done, Cancellation cancellation) {
        store.idle().closeAll();
        while (!done.getAsBoolean()) {
            cancellation.check();
            LockSupport.parkNanos(BETWEEN_TRIES.toNanos());
            store.idle().closeAll();
        }
    }

    private static void requireFree(Path target) {
        if (Files.exists(target)) {
            throw new QueryException(BACKUP_ALREADY_EXISTS, target + " exists already. A backup needs a new name");
        }
    }

    /**
     * Fills an empty database in one commit. Objects keep their ids, by which checkpoints, offsets and grants name them.
     *
     * @param prepare may change the backup's state before it is taken over
     * @return whether the backup had an earlier format
     */
    public boolean restore(Path source, Cancellation cancellation, UnaryOperator<State> prepare) {
        // Of two at once, the second must find the database filled.
        synchronized (Backups.class) {
            return restoreAlone(source, cancellation, prepare);
        }
    }

    private boolean restoreAlone(Path source, Cancellation cancellation, UnaryOperator<State> prepare) {
        if (!Folder.isDatabase(source)) {
            throw new QueryException(BACKUP_NOT_FOUND, "There is no backup at " + source);
        }
        requireEmpty(store.state());
        try {
            Folder.checkFormat(source);
            try (Attachment copy = store.attach(Folder.dataFile(source), true);
                    Write write = store.write(schema -> List.of(), cancellation)) {
                write.requireRoom();
                Transaction transaction = write.transaction();
                Journal.Loaded saved = Journal.load(transaction, copy.qualify(Journal.NAME));
                store.listeners().restoring();
                State prepared = prepare.apply(saved.state());
                write.change(state -> merged(state, prepared, saved.lastId()));
                List<String> tables = transaction.tables(copy).stream()
                        .filter(table -> !table.equals(Journal.NAME))
                        .toList();
                tables.forEach(table -> transaction.copyTable(copy.qualify(table), table));
                boolean upgraded = transaction.adoptStrings(tables);

                write.adoptIds(saved.lastId());
                write.commit();
                return upgraded;
            } finally {
                store.idle().closeAll();
            }
        } catch (QueryException failure) {
            throw failure.code() == CORRUPTED_DATA
                    ? new QueryException(
                            BACKUP_DAMAGED,
                            "The backup %s cannot be restored. %s".formatted(source, failure.reason()),
                            failure)
                    : failure;
        }
    }

    private static void requireEmpty(State state) {
        if (!state.mirrors().isEmpty()) {
            throw new QueryException(CANNOT_RESTORE_DATABASE, "RESTORE ALL needs a database with no mirror");
        }
        state.schema().withDetached().stream().findFirst().ifPresent(object -> {
            throw new QueryException(
                    CANNOT_RESTORE_DATABASE,
                    "RESTORE ALL needs a database with no table, view or stream, and this one has " + object.name());
        });
    }

    private static State merged(State present, State saved, long lastId) {
        requireEmpty(present);
        State state = saved.withSequence(present.sequence())
                .withAccounts(accounts(present.accounts(), saved.accounts(), lastId));
        for (String database : present.schema().databases()) {
            state = state.withSchema(state.schema().withDatabase(database));
        }
        for (Map.Entry<String, UserFunction> function : present.functions().entrySet()) {
            if (saved.function(function.getKey()).isEmpty()) {
                state = state.withFunction(function.getKey(), function.getValue());
            }
        }
        for (Map.Entry<String, Workload> workload : present.workloads().entrySet()) {
            state = state.withWorkload(
                    workload.getKey(), saved.workloads().getOrDefault(workload.getKey(), workload.getValue()));
        }
        return state;
    }

    /** The backup's, and those with ids beyond them. The user default never loses a password, which may be all that guards this server. */
    private static Accounts accounts(Accounts present, Accounts saved, long lastId) {
        Accounts accounts = saved;
        for (Account account : present.stored().values()) {
            boolean isSaved = saved.find(account.id())
                    .filter(other -> other.name().equals(account.name()))
                    .isPresent();
            if (account.id() == Account.DEFAULT.id()
                    ? account.user().needsPassword()
                            && !saved.find(account.id()).orElseThrow().user().needsPassword()
                    : account.id() > lastId
                            && saved.find(Accounts.Kind.EITHER, account.name()).isEmpty()) {
                // The id of a role that was dropped here may be that of another in the backup.
                accounts = accounts.with(account.withRoles(account.roles().stream()
                        .filter(role -> present.find(role).isPresent())
                        .collect(Collectors.toSet())));
            } else if (!isSaved) {
                throw new QueryException(
                        CANNOT_RESTORE_DATABASE,
                        "The user or role %s would be mistaken for one of the backup's. Drop it first"
                                .formatted(Quoting.backQuoted(account.name())));
            }
        }
        return withLimits(accounts, present, lastId);
    }

    /** The users who stay must not come out with fewer limits, so the policies and profiles that are newer than the backup stay too. */
    private static Accounts withLimits(Accounts restored, Accounts present, long lastId) {
        Accounts accounts = restored;
        for (RowPolicy policy : present.policies().values()) {
            Holders holders = existing(policy.holders(), present);
            boolean isSaved = restored.policy(policy.name(), policy.place()).isPresent();
            if (stays(policy.id(), holders, isSaved, lastId, "row policy " + policy.title())) {
                accounts = accounts.withPolicy(
                        policy.id(),
                        new RowPolicy(
                                policy.id(),
                                policy.name(),
                                policy.place(),
                                policy.condition(),
                                policy.restrictive(),
                                holders));
            }
        }
        for (SettingsProfile profile : present.profiles().values()) {
            Holders holders = existing(profile.holders(), present);
            String name = profile.name();
            // A profile without a name is the SETTINGS clause of the account that has its id.
            if (name == null
                    ? profile.id() > lastId
                    : stays(
                            profile.id(),
                            holders,
                            restored.profile(name).isPresent(),
                            lastId,
                            "settings profile " + Quoting.backQuoted(name))) {
                accounts = accounts.withProfile(
                        profile.id(), new SettingsProfile(profile.id(), name, profile.rules(), holders));
            }
        }
        return accounts;
    }

    /** The id of an account that was dropped here may be that of another in the backup. */
    private static Holders existing(Holders holders, Accounts present) {
        return new Holders(
                holders.ids().stream()
                        .filter(id -> present.find(id).isPresent())
                        .collect(Collectors.toSet()),
                holders.allBut());
    }

    /**
     * Whether a policy or a profile stays, or else gives way to its earlier self. It fails if it can do neither.
     *
     * @param isSaved says that the backup has one of the same name
     */
    private static boolean stays(long id, Holders holders, boolean isSaved, long lastId, String title) {
        if (id > lastId && !isSaved) {
            return true;
        }
        if (isSaved && (holders.allBut() || holders.ids().stream().allMatch(holder -> holder <= lastId))) {
            return false;
        }
        throw new QueryException(
                CANNOT_RESTORE_DATABASE,
                "The %s would be lost, as the backup has given out its name or its id. Drop it first".formatted(title));
    }
}
