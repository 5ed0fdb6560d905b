package dev.freshet.catalog;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Everything but the rows, as of one commit. A snapshot pairs one of these with DuckDB's view of that same commit.
 *
 * @param stopped are the ids of the objects whose background work is switched off
 * @param refreshes are the newest entries of the refresh log, by number
 */
public record State(
        long sequence,
        Schema schema,
        Map<Long, TableVersion> versions,
        Map<Long, Checkpoint> checkpoints,
        Map<Long, StreamOffset> offsets,
        Set<Long> stopped,
        Map<Long, RefreshRecord> refreshes) {
    public static final State EMPTY = new State(0, Schema.EMPTY, Map.of(), Map.of(), Map.of(), Set.of(), Map.of());

    public TableVersion version(long tableId) {
        return versions.getOrDefault(tableId, TableVersion.NEW);
    }

    public Optional<Checkpoint> checkpoint(long viewId) {
        return Optional.ofNullable(checkpoints.get(viewId));
    }

    public StreamOffset offset(long streamId) {
        return requireNonNull(offsets.get(streamId));
    }

    /** The ids of the streams that have an offset into this table, whatever its name is now. */
    public List<Long> streamsAt(long tableId) {
        return offsets.keySet().stream()
                .filter(id -> offset(id).versions().containsKey(tableId))
                .toList();
    }

    public State withSequence(long other) {
        return new State(other, schema, versions, checkpoints, offsets, stopped, refreshes);
    }

    public State withSchema(Schema other) {
        return new State(sequence, other, versions, checkpoints, offsets, stopped, refreshes);
    }

    public State with(Definition definition) {
        return withSchema(schema.with(definition));
    }

    public State withVersion(long tableId, TableVersion version) {
        return new State(sequence, schema, put(versions, tableId, version), checkpoints, offsets, stopped, refreshes);
    }

    public State withCheckpoint(long viewId, Checkpoint checkpoint) {
        return new State(sequence, schema, versions, put(checkpoints, viewId, checkpoint), offsets, stopped, refreshes);
    }

    public State withOffset(long streamId, StreamOffset offset) {
        return new State(sequence, schema, versions, checkpoints, put(offsets, streamId, offset), stopped, refreshes);
    }

    public State withStopped(long id, boolean isStopped) {
        Set<Long> changed = new HashSet<>(stopped);
        if (isStopped) {
            changed.add(id);
        } else {
            changed.remove(id);
        }
        return new State(
                sequence, schema, versions, checkpoints, offsets, Collections.unmodifiableSet(changed), refreshes);
    }

    public State withRefresh(RefreshRecord refresh) {
        long number =
                refreshes.keySet().stream().mapToLong(Long::longValue).max().orElse(0) + 1;
        return new State(sequence, schema, versions, checkpoints, offsets, stopped, put(refreshes, number, refresh));
    }

    public State withoutRefreshes(Set<Long> numbers) {
        Map<Long, RefreshRecord> rest = new HashMap<>(refreshes);
        rest.keySet().removeAll(numbers);
        return new State(sequence, schema, versions, checkpoints, offsets, stopped, Collections.unmodifiableMap(rest));
    }

    public State without(Definition definition) {
        long id = definition.id();
        return new State(
                        sequence,
                        schema.without(definition),
                        put(versions, id, null),
                        put(checkpoints, id, null),
                        put(offsets, id, null),
                        stopped,
                        refreshes)
                .withStopped(id, false);
    }

    private static <V> Map<Long, V> put(Map<Long, V> map, long id, @Nullable V value) {
        Map<Long, V> changed = new HashMap<>(map);
        if (value == null) {
            changed.remove(id);
        } else {
            changed.put(id, value);
        }
        return Collections.unmodifiableMap(changed);
    }
}
