package dev.freshet.catalog;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static java.util.Objects.requireNonNull;

import dev.freshet.access.Accounts;
import dev.freshet.access.Authority;
import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.collect.Maps;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.UserFunction;
import dev.freshet.type.Quoting;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Everything but the rows, as of one commit. A snapshot pairs one of these with DuckDB's view of that same commit.
 *
 * @param stopped are the ids of the objects whose background work is switched off
 * @param marks are, by the id of a table or a view, small named facts that commit with its rows, such as offsets into a topic
 * @param refreshes are the newest entries of the refresh log, by number
 * @param dropped is what UNDROP can still bring back, by id
 */
public record State(
        long sequence,
        Schema schema,
        Map<Long, TableVersion> versions,
        Map<Long, Checkpoint> checkpoints,
        Map<Long, StreamOffset> offsets,
        Set<Long> stopped,
        Map<Long, RefreshRecord> refreshes,
        Map<Long, Runs> runs,
        Map<String, Workload> workloads,
        Accounts accounts,
        Map<Long, Map<String, String>> marks,
        Map<String, UserFunction> functions,
        Map<String, Mirror> mirrors,
        Map<Long, Dropped> dropped) {
    public static final State EMPTY = new State(
            0,
            Schema.EMPTY,
            Map.of(),
            Map.of(),
            Map.of(),
            Set.of(),
            Map.of(),
            Map.of(),
            Map.of(),
            Accounts.NONE,
            Map.of(),
            Map.of(),
            Map.of(),
            Map.of());

    /** All that a state knows of one object beside its definition. The components' names are the stored format. */
    public record Progress(
            @Nullable TableVersion version,
            @Nullable Checkpoint checkpoint,
            @Nullable StreamOffset offset,
            @Nullable Runs runs,
            Map<String, String> marks,
            boolean stopped) {}

    /**
     * An object that has left the schema, and whose DuckDB tables are still there.
     *
     * @param parts are the object, and then the table that it owns
     * @param at is when it was dropped, in milliseconds since 1970
     * @param by is the id of the user who dropped it
     * @param policies are the titles of the row policies that it was under
     */
    public record Dropped(
            List<Definition> parts,
            Map<Long, Progress> progress,
            long at,
            long keptMillis,
            long by,
            List<String> policies) {
        public Definition object() {
            return parts.get(0);
        }

        /** Whoever has the name's grants now may be a stranger to what had the name before. */
        public boolean belongsTo(Authority user) {
            return user.hasAll()
                    || (user.user().id() == by
                            && user.has(Privilege.SHOW_TABLES, object().name().place()));
        }
    }

    public State {
        schema = schema.withPolicies(accounts);
    }

    public Optional<UserFunction> function(String name) {
        return Optional.ofNullable(functions.get(name));
    }

    public State withFunction(String name, @Nullable UserFunction function) {
        return change(copy -> copy.functions = Maps.with(functions, name, function));
    }

    public Optional<Mirror> mirror(String database) {
        return Optional.ofNullable(mirrors.get(database));
    }

    public State withMirror(String database, @Nullable Mirror mirror) {
        return change(copy -> copy.mirrors = Maps.with(mirrors, database, mirror));
    }

    public TableVersion version(long tableId) {
        return versions.getOrDefault(tableId, TableVersion.NEW);
    }

    /** Whether the tables with these ids still have these versions. */
    public boolean isAt(Map<Long, TableVersion> seen) {
        return seen.entrySet().stream()
                .allMatch(table ->
                        version(table.getKey()).version() == table.getValue().version());
    }

    public Optional<Checkpoint> checkpoint(long viewId) {
        return Optional.ofNullable(checkpoints.get(viewId));
    }

    /** The rows in all the stages of a view. One that is not built has none. */
    public long storedRows(long viewId) {
        return checkpoint(viewId).stream()
                .flatMap(each -> each.stageRows().stream())
                .mapToLong(Long::longValue)
                .sum();
    }

    public StreamOffset offset(long streamId) {
        return requireNonNull(offsets.get(streamId));
    }

    public Runs runs(long viewId) {
        return runs.getOrDefault(viewId, Runs.NONE);
    }

    /** The ids of the streams that have an offset into this table, whatever its name is now. */
    public List<Long> streamsAt(long tableId) {
        return offsets.keySet().stream()
                .filter(id -> offset(id).versions().containsKey(tableId))
                .toList();
    }

    public Workload workload(String name) {
        return Optional.ofNullable(workloads.get(name))
                .orElseThrow(() ->
                        new QueryException(BAD_ARGUMENTS, "Workload " + Quoting.identifier(name) + " does not exist"));
    }

    public State withSequence(long other) {
        return change(copy -> copy.sequence = other);
    }

    public State withSchema(Schema other) {
        return change(copy -> copy.schema = other);
    }

    public State with(Definition definition) {
        return withSchema(schema.with(definition));
    }

    public State withVersion(long tableId, @Nullable TableVersion version) {
        return change(copy -> copy.versions = Maps.with(versions, tableId, version));
    }

    public State withCheckpoint(long viewId, @Nullable Checkpoint checkpoint) {
        return change(copy -> copy.checkpoints = Maps.with(checkpoints, viewId, checkpoint));
    }

    /** Forgets the checkpoint and the version of a view whose stages are gone. */
    public State withoutCheckpoint(long viewId) {
        return withCheckpoint(viewId, null).withVersion(viewId, null);
    }

    public State withOffset(long streamId, @Nullable StreamOffset offset) {
        return change(copy -> copy.offsets = Maps.with(offsets, streamId, offset));
    }

    public State withStopped(long id, boolean isStopped) {
        Set<Long> changed = new HashSet<>(stopped);
        boolean differs = isStopped ? changed.add(id) : changed.remove(id);
        return differs ? change(copy -> copy.stopped = Collections.unmodifiableSet(changed)) : this;
    }

    public State withRefresh(RefreshRecord refresh) {
        long number =
                refreshes.keySet().stream().mapToLong(Long::longValue).max().orElse(0) + 1;
        return change(copy -> copy.refreshes = Maps.with(refreshes, number, refresh));
    }

    public State withoutRefreshes(Set<Long> numbers) {
        Map<Long, RefreshRecord> rest = new HashMap<>(refreshes);
        rest.keySet().removeAll(numbers);
        return change(copy -> copy.refreshes = Collections.unmodifiableMap(rest));
    }

    public State withRuns(long viewId, @Nullable Runs other) {
        return change(copy -> copy.runs = Maps.with(runs, viewId, other));
    }

    public State withWorkload(String name, @Nullable Workload workload) {
        return change(copy -> copy.workloads = Maps.with(workloads, name, workload));
    }

    public State withAccounts(Accounts others) {
        return change(copy -> copy.accounts = others);
    }

    public Map<String, String> marks(long id) {
        return marks.getOrDefault(id, Map.of());
    }

    public State withMarks(long id, @Nullable Map<String, String> others) {
        return change(copy -> copy.marks = Maps.with(marks, id, others));
    }

    /** Changes one of the object's marks. Null removes it. */
    public State withMark(long id, String name, @Nullable String value) {
        if (Objects.equals(marks(id).get(name), value)) {
            return this;
        }
        Map<String, String> changed = Maps.with(marks(id), name, value);
        return withMarks(id, changed.isEmpty() ? null : changed);
    }

    public Progress progress(long id) {
        return new Progress(
                versions.get(id), checkpoints.get(id), offsets.get(id), runs.get(id), marks(id), stopped.contains(id));
    }

    public State withProgress(long id, Progress progress) {
        return withVersion(id, progress.version)
                .withCheckpoint(id, progress.checkpoint)
                .withOffset(id, progress.offset)
                .withRuns(id, progress.runs)
                .withMarks(id, progress.marks.isEmpty() ? null : progress.marks)
                .withStopped(id, progress.stopped);
    }

    public State withDropped(long id, @Nullable Dropped object) {
        return change(copy -> copy.dropped = Maps.with(dropped, id, object));
    }

    public State without(Definition definition) {
        long id = definition.id();
        return withSchema(schema.without(definition))
                .withoutCheckpoint(id)
                .withOffset(id, null)
                .withRuns(id, null)
                .withMarks(id, null)
                .withStopped(id, false);
    }

    private final class Copy {
        long sequence = State.this.sequence;
        Schema schema = State.this.schema;
        Map<Long, TableVersion> versions = State.this.versions;
        Map<Long, Checkpoint> checkpoints = State.this.checkpoints;
        Map<Long, StreamOffset> offsets = State.this.offsets;
        Set<Long> stopped = State.this.stopped;
        Map<Long, RefreshRecord> refreshes = State.this.refreshes;
        Map<Long, Runs> runs = State.this.runs;
        Map<String, Workload> workloads = State.this.workloads;
        Accounts accounts = State.this.accounts;
        Map<Long, Map<String, String>> marks = State.this.marks;
        Map<String, UserFunction> functions = State.this.functions;
        Map<String, Mirror> mirrors = State.this.mirrors;
        Map<Long, Dropped> dropped = State.this.dropped;
    }

    private State change(Consumer<Copy> edit) {
        Copy copy = new Copy();
        edit.accept(copy);
        return new State(
                copy.sequence,
                copy.schema,
                copy.versions,
                copy.checkpoints,
                copy.offsets,
                copy.stopped,
                copy.refreshes,
                copy.runs,
                copy.workloads,
                copy.accounts,
                copy.marks,
                copy.functions,
                copy.mirrors,
                copy.dropped);
    }
}
