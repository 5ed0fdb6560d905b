package dev.freshet.storage.commit;

import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;
import static java.util.Objects.requireNonNull;

import dev.freshet.access.Account;
import dev.freshet.access.Accounts;
import dev.freshet.access.RowPolicy;
import dev.freshet.access.SettingsProfile;
import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.RefreshRecord;
import dev.freshet.catalog.Runs;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.Workload;
import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.collect.Maps;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.sql.tree.UserFunction;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The stored catalog: a DuckDB table to which each commit appends the entries that it changed, in the same transaction as
 * the rows. The latest entry for a key counts, and a NULL value deletes it. Appending never conflicts.
 */
public final class Journal {
    public static final String NAME = "journal";

    private static final Column SEQUENCE = new Column("sequence", Types.INT64);
    private static final Column KEY = new Column("key", Types.STRING);
    private static final Column VALUE = new Column("value", Types.STRING.orNull());
    private static final Plan.Scan TABLE = new Plan.Scan(
            Plan.Scan.UNVERSIONED,
            NAME,
            Maps.zip(List.of(SEQUENCE, KEY, VALUE), List.of("sequence", "entry", "content")));
    /** Written by every commit, so each has at least one entry. It holds the last id given out. */
    private static final String COMMIT = "commit/";

    public record Loaded(State state, long lastId) {}

    private Journal() {}

    /** Creates the journal with a first commit, which has the database {@code default} and nothing else. */
    static Loaded create(Transaction transaction) {
        State first =
                State.EMPTY.withSchema(Schema.EMPTY.withDatabase("default")).withSequence(1);
        transaction.createTable(TABLE);
        append(transaction, State.EMPTY, first, 0);
        return new Loaded(first, 0);
    }

    /** The sequence number of the last commit that the transaction sees. */
    static long sequence(Transaction transaction) {
        return (Long) requireNonNull(transaction.aggregate(TABLE, AggregateCall.of(Accumulator::max, SEQUENCE)));
    }

    /** Creates a journal of another name, with this state as its only commit. */
    public static void write(Transaction transaction, String table, Loaded contents) {
        Plan.Scan journal = TABLE.from(table);
        transaction.createTable(journal);
        append(transaction, journal, State.EMPTY, contents.state(), contents.lastId());
    }

    static void append(Transaction transaction, State before, State after, long lastId) {
        append(transaction, TABLE, before, after, lastId);
    }

    private static void append(Transaction transaction, Plan.Scan journal, State before, State after, long lastId) {
        Map<String, @Nullable String> entries = new TreeMap<>();
        entries.put(COMMIT, Long.toString(lastId));
        if (!before.schema().equals(after.schema())) {
            difference(definitions(before.schema()), definitions(after.schema()), "", entries);
        }
        difference(before.versions(), after.versions(), "version/", entries);
        difference(before.checkpoints(), after.checkpoints(), "checkpoint/", entries);
        difference(before.offsets(), after.offsets(), "offset/", entries);
        difference(before.refreshes(), after.refreshes(), "refresh/", entries);
        difference(before.runs(), after.runs(), "runs/", entries);
        difference(before.marks(), after.marks(), "marks/", entries);
        difference(before.workloads(), after.workloads(), "workload/", entries);
        difference(before.accounts().stored(), after.accounts().stored(), "account/", entries);
        difference(before.mirrors(), after.mirrors(), "mirror/", entries);
        difference(before.functions(), after.functions(), "function/", entries);
        difference(before.accounts().policies(), after.accounts().policies(), "policy/", entries);
        difference(before.accounts().profiles(), after.accounts().profiles(), "profile/", entries);
        difference(before.dropped(), after.dropped(), "dropped/", entries);
        difference(flags(before.stopped()), flags(after.stopped()), "stopped/", entries);
        transaction.insertValues(
                journal,
                entries.entrySet().stream()
                        .map(entry ->
                                Arrays.<@Nullable Object>asList(after.sequence(), entry.getKey(), entry.getValue()))
                        .toList());
    }

    private static Map<String, Object> definitions(Schema schema) {
        Map<String, Object> entries = new HashMap<>();
        schema.databases().forEach(name -> entries.put("database/" + name, true));
        schema.detached().forEach(each -> entries.put("detached/" + each.id(), true));
        schema.withDetached().forEach(each -> entries.put(prefix(each) + each.id(), each));
        return entries;
    }

    private static String prefix(Definition definition) {
        return definition instanceof TableDefinition
                ? "table/"
                : definition instanceof StreamDefinition ? "stream/" : "view/";
    }

    private static Map<Long, Boolean> flags(Set<Long> ids) {
        return ids.stream().collect(Collectors.toMap(id -> id, id -> true));
    }

    private static <K> void difference(
            Map<K, ?> before, Map<K, ?> after, String prefix, Map<String, @Nullable String> entries) {
        if (before == after) {
            return;
        }
        before.keySet().stream().filter(key -> !after.containsKey(key)).forEach(key -> entries.put(prefix + key, null));
        after.forEach((key, value) -> {
            if (!value.equals(before.get(key))) {
                entries.put(
                        prefix + key,
                        value instanceof Boolean
                                ? "true"
                                : value instanceof State.Dropped dropped
                                        ? DroppedForm.write(dropped)
                                        : StoredForms.write(value));
            }
        });
    }

    private static Plan latest(Plan.Scan table) {
        return Plans.filter(
                Plans.firstOfEach(table, List.of(KEY), List.of(new SortKey(SEQUENCE, true, false))),
                Expressions.call("isNotNull", VALUE));
    }

    public static Loaded load(Transaction transaction, String table) {
        List<String> databases = new ArrayList<>();
        List<Definition> definitions = new ArrayList<>();
        Map<Long, TableVersion> versions = new HashMap<>();
        Map<Long, Checkpoint> checkpoints = new HashMap<>();
        Map<Long, StreamOffset> offsets = new HashMap<>();
        Map<Long, RefreshRecord> refreshes = new HashMap<>();
        Map<Long, Runs> runs = new HashMap<>();
        Map<String, Workload> workloads = new HashMap<>();
        Map<Long, Account> accounts = new HashMap<>();
        Map<Long, Map<String, String>> marks = new HashMap<>();
        Map<String, UserFunction> functions = new HashMap<>();
        Map<String, Mirror> mirrors = new HashMap<>();
        Map<Long, RowPolicy> policies = new HashMap<>();
        Map<Long, SettingsProfile> profiles = new HashMap<>();
        Map<Long, State.Dropped> dropped = new HashMap<>();
        Set<Long> stopped = new HashSet<>();
        Set<Long> detachedIds = new HashSet<>();
        long sequence = 0;
        long lastId = 0;
        for (List<@Nullable Object> row : transaction.rows(latest(TABLE.from(table)))) {
            String key = (String) requireNonNull(row.get(1));
            String value = (String) requireNonNull(row.get(2));
            String subject = key.substring(key.indexOf('/') + 1);
            switch (key.substring(0, key.indexOf('/'))) {
                case "database" -> databases.add(subject);
                case "table" -> definitions.add(StoredForms.table(Long.parseLong(subject), value));
                case "view" -> definitions.add(StoredForms.view(Long.parseLong(subject), value));
                case "version" -> versions.put(Long.valueOf(subject), StoredForms.read(value, TableVersion.class));
                case "checkpoint" -> checkpoints.put(Long.valueOf(subject), StoredForms.read(value, Checkpoint.class));
                case "stream" -> definitions.add(StoredForms.stream(Long.parseLong(subject), value));
                case "refresh" -> refreshes.put(Long.valueOf(subject), StoredForms.read(value, RefreshRecord.class));
                case "runs" -> runs.put(Long.valueOf(subject), StoredForms.read(value, Runs.class));
                case "marks" -> marks.put(Long.valueOf(subject), StoredForms.marks(value));
                case "workload" -> workloads.put(subject, StoredForms.read(value, Workload.class));
                case "account" -> accounts.put(Long.valueOf(subject), StoredForms.read(value, Account.class));
                case "function" -> functions.put(subject, StoredForms.function(value));
                case "mirror" -> mirrors.put(subject, StoredForms.read(value, Mirror.class));
                case "policy" -> policies.put(Long.valueOf(subject), StoredForms.read(value, RowPolicy.class));
                case "profile" -> profiles.put(Long.valueOf(subject), StoredForms.read(value, SettingsProfile.class));
                case "offset" -> offsets.put(Long.valueOf(subject), StoredForms.read(value, StreamOffset.class));
                case "dropped" -> dropped.put(Long.valueOf(subject), DroppedForm.read(value));
                case "stopped" -> stopped.add(Long.valueOf(subject));
                case "detached" -> detachedIds.add(Long.valueOf(subject));
                case "commit" -> {
                    sequence = (Long) requireNonNull(row.get(0));
                    lastId = Long.parseLong(value);
                }
                default -> throw new QueryException(CORRUPTED_DATA, "The stored catalog has an unknown entry: " + key);
            }
        }
        List<Definition> detached = definitions.stream()
                .filter(each -> detachedIds.contains(each.id()))
                .toList();
        definitions.removeAll(detached);
        return new Loaded(
                new State(
                        sequence,
                        Schema.of(databases, definitions, detached),
                        versions,
                        checkpoints,
                        offsets,
                        stopped,
                        refreshes,
                        runs,
                        workloads,
                        new Accounts(accounts, policies, profiles),
                        marks,
                        functions,
                        mirrors,
                        dropped),
                lastId);
    }

    /** Deletes the entries that no longer count, and returns their number. */
    public static long compact(Transaction transaction) {
        List<Column> identity = List.of(SEQUENCE, KEY);
        return transaction.deleteMatching(
                TABLE,
                identity,
                Plans.matching(Plan.Join.Kind.ANTI, TABLE, identity, latest(TABLE), identity),
                identity);
    }
}
