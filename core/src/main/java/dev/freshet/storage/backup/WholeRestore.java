package dev.freshet.storage.backup;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.CANNOT_RESTORE_DATABASE;

import dev.freshet.access.Account;
import dev.freshet.access.Accounts;
import dev.freshet.access.Holders;
import dev.freshet.access.RowPolicy;
import dev.freshet.access.SettingsProfile;
import dev.freshet.catalog.State;
import dev.freshet.catalog.Workload;
import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.TableChain;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.UserFunction;
import dev.freshet.storage.commit.Journal;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.DroppedTables;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Fills an empty database from a backup of everything, in one commit. Objects keep their ids, by which checkpoints, offsets and grants name them. */
public record WholeRestore(Store store) {
    /** Returns whether the backup had an earlier format. The function may change the backup's state before it is taken over. */
    public boolean run(Chain chain, Cancellation cancellation, UnaryOperator<State> prepare) {
        // Of two at once, the second must find the database filled.
        synchronized (WholeRestore.class) {
            return runAlone(chain, cancellation, prepare);
        }
    }

    private boolean runAlone(Chain chain, Cancellation cancellation, UnaryOperator<State> prepare) {
        requireEmpty(store.state());
        try (Write write = store.write(
                schema -> DroppedTables.parts(store.state().dropped().values()), cancellation)) {
            // The backup may have given out the ids of the tables that were dropped here.
            DroppedTables.purge(write, write.state().dropped().values());
            write.requireRoom();
            Transaction transaction = write.transaction();
            Journal.Loaded saved = chain.catalog(transaction);
            store.listeners().restoring();
            State prepared = prepare.apply(saved.state());
            write.change(state -> merged(state, prepared, saved.lastId()));
            TableChain rows = chain.tables(transaction);
            List<String> tables = rows.tables().stream()
                    .filter(table -> !table.equals(Journal.NAME))
                    .toList();
            tables.forEach(table -> rows.copy(table, table, UnaryOperator.identity()));
            boolean upgraded = transaction.adoptStrings(tables);
            write.adoptIds(saved.lastId());
            write.commit();
            return upgraded;
        }
    }

    private static void requireEmpty(State state) {
        if (!state.mirrors().isEmpty()) {
            throw new QueryException(CANNOT_RESTORE_DATABASE, "RESTORE ALL needs a database with no mirror");
        }
        state.schema().withDetached().stream().findFirst().ifPresent(object -> {
            throw new QueryException(
                    CANNOT_RESTORE_DATABASE,
                    "RESTORE ALL needs a database with no table, view or stream, and this one has " + object.name()
                            + ". RESTORE ALL EXCEPT DATABASE system adds to it, and leaves users alone");
        });
    }

    private static State merged(State present, State saved, long lastId) {
        requireEmpty(present);
        if (!present.dropped().isEmpty()) {
            throw new QueryException(ABORTED, "A table was dropped while the backup was being restored. Try again");
        }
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
