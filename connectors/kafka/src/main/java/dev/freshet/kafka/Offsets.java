package dev.freshet.kafka;

import static dev.freshet.error.ErrorCode.ABORTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.State;
import dev.freshet.error.QueryException;
import dev.freshet.kafka.client.KafkaReader;
import dev.freshet.kafka.client.KafkaReader.Partition;
import dev.freshet.storage.commit.Write;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The next offset to read in each partition, kept among a table's marks: {@code topic} gives a topic's id, {@code
 * id/partition} an offset, and {@code id/partition/epoch} the leader's epoch of the message before it. A topic without an id
 * has {@code #topic} in its place. All tables of one group have the same marks, so one can take over exactly where another stopped.
 */
final class Offsets {
    /** The name by which other servers know this group's tables. See {@link Claims}. */
    private static final String MEMBER = "#member";

    /**
     * Marks a table whose offsets are from a backup, or from before there were claims. A claim in its group may then be this
     * very server's under another name, and following it would skip messages.
     */
    private static final String UNCLAIMED = "#unclaimed";

    /** Ends the mark that lifts {@link #UNCLAIMED} for one partition, which has been read since. */
    private static final String CLAIMED = "/claimed";

    private static final String EPOCH = "/epoch";

    private Offsets() {}

    /**
     * Gives a table that is being created the marks of its group. Failing that it gets those of the table that it replaces,
     * whose brokers may be the same ones under other names. {@link #join} finds out.
     */
    static void inherit(Write write, KafkaTable table) {
        write.change(state -> Stream.concat(
                        Groups.members(state, table).stream(),
                        KafkaTable.among(state.schema().definitions()).stream()
                                .filter(old -> old.definition()
                                                .name()
                                                .equals(table.definition().name())
                                        && old.group().equals(table.group())))
                .map(other -> state.marks(other.id()))
                .filter(marks -> !marks.isEmpty())
                .findFirst()
                .map(marks -> state.withMarks(table.id(), marks))
                .orElse(state));
    }

    /** A backup's state, in which no table follows the claims of its group. */
    static State unclaimed(State saved) {
        State state = saved;
        for (KafkaTable table : KafkaTable.among(saved.schema().withDetached())) {
            Map<String, String> marks = new HashMap<>(saved.marks(table.id()));
            if (!marks.isEmpty()) {
                marks.keySet().removeIf(key -> key.endsWith(CLAIMED));
                marks.put(UNCLAIMED, "");
                state = state.withMarks(table.id(), Map.copyOf(marks));
            }
        }
        return state;
    }

    static String member(Map<String, String> marks) {
        return marks.getOrDefault(MEMBER, "");
    }

    /** Whether the table goes on where another server stopped. After a restore it does not, and goes on from its own offset. */
    static boolean followsClaims(Map<String, String> marks, Partition partition) {
        return !marks.containsKey(UNCLAIMED) || marks.containsKey(key(partition) + CLAIMED);
    }

    private static String key(Partition partition) {
        return prefix(partition.topic(), partition.topicId()) + partition.number();
    }

    private static String prefix(String topic, String topicId) {
        return (topicId.equals(KafkaReader.NO_ID) ? "#" + topic : topicId) + "/";
    }

    /** Whether {@link #join} has nothing to do. */
    static boolean hasJoined(State state, KafkaTable table, String cluster, List<Partition> partitions) {
        Map<String, String> marks = state.marks(table.id());
        return Groups.cluster(state, table).equals(Optional.of(cluster))
                && partitions.stream().noneMatch(each -> gainedOrLostId(marks, each));
    }

    /** Notes the table's cluster, and shares offsets with the tables that turn out to be in its group. */
    static void join(Write write, KafkaTable table, String cluster, List<Partition> partitions) {
        String newMember = UUID.randomUUID().toString();
        write.change(state -> {
            Map<String, String> marks = new TreeMap<>(state.marks(table.id()));
            fit(marks, table, cluster, partitions);
            marks.putAll(Map.of(Groups.CLUSTER, cluster, Groups.BROKERS, Groups.spelling(table)));
            State known = state.withMarks(table.id(), Map.copyOf(marks));
            for (KafkaTable other : Groups.members(known, table)) {
                // Tables of the same spelling have had the same marks all along.
                if (!other.brokers().equals(table.brokers())) {
                    merge(known.marks(other.id()), marks);
                }
            }
            if (marks.putIfAbsent(MEMBER, newMember) == null
                    && partitions.stream().anyMatch(each -> marks.containsKey(key(each)))) {
                marks.put(UNCLAIMED, "");
            }
            return share(known, table, marks);
        });
    }

    /** Makes marks that were stored by an earlier release, or for other brokers, say what they should of these. */
    private static void fit(Map<String, String> marks, KafkaTable table, String cluster, List<Partition> partitions) {
        if (!marks.getOrDefault(Groups.CLUSTER, cluster).equals(cluster)
                && !Groups.spelling(table).equals(marks.get(Groups.BROKERS))) {
            marks.clear();
        }
        // Topics without ids once shared one set of offsets. If there were several, the group's are the better ones.
        String shared = KafkaReader.NO_ID + "/";
        if (marks.keySet().stream().anyMatch(key -> key.startsWith(shared))) {
            List<String> topics = marks.keySet().stream()
                    .filter(key -> KafkaReader.NO_ID.equals(marks.get(key)))
                    .toList();
            if (topics.size() == 1) {
                rename(marks, shared, prefix(topics.get(0), KafkaReader.NO_ID));
            } else {
                marks.keySet().removeIf(key -> topics.contains(key) || key.startsWith(shared));
            }
        }
        for (Partition each : partitions) {
            if (gainedOrLostId(marks, each)) {
                String before = requireNonNull(marks.put(each.topic(), each.topicId()));
                rename(marks, prefix(each.topic(), before), prefix(each.topic(), each.topicId()));
            }
        }
    }

    /** An upgrade of the brokers gives a topic an id, and it is still the same topic. */
    private static boolean gainedOrLostId(Map<String, String> marks, Partition partition) {
        String known = marks.get(partition.topic());
        return known != null
                && known.equals(KafkaReader.NO_ID) != partition.topicId().equals(KafkaReader.NO_ID);
    }

    private static void rename(Map<String, String> marks, String prefix, String other) {
        for (String key : List.copyOf(marks.keySet())) {
            if (key.startsWith(prefix)) {
                marks.put(other + key.substring(prefix.length()), marks.remove(key));
            }
        }
    }

    /** What any table of a group has read, the group has. */
    private static void merge(Map<String, String> from, Map<String, String> into) {
        from.forEach((key, value) -> {
            if (key.matches(".*/\\d+") && Long.parseLong(value) > Long.parseLong(into.getOrDefault(key, "-1"))) {
                into.put(key, value);
                into.compute(key + EPOCH, (name, own) -> from.get(name));
            } else if (key.equals(MEMBER)) {
                into.put(key, value);
            } else if (key.indexOf('/') < 0 || key.endsWith(CLAIMED)) {
                into.putIfAbsent(key, value);
            }
        });
    }

    static boolean areKnown(Map<String, String> marks, List<Partition> partitions) {
        return partitions.stream()
                .allMatch(each -> marks.containsKey(key(each)) && each.topicId().equals(marks.get(each.topic())));
    }

    /** The marks as {@link #join} would leave them, for a reader that stores nothing. */
    static Map<String, String> fitted(State state, KafkaTable table, String cluster, List<Partition> partitions) {
        Map<String, String> marks = new TreeMap<>(state.marks(table.id()));
        fit(marks, table, cluster, partitions);
        return marks;
    }

    /**
     * Where reading goes on. The Kafka group has a say only in a topic that the table has never seen. After that, a
     * partition that is new is read from its start, whatever other clients have committed to the group.
     */
    static Map<Partition, Long> starts(Map<String, String> marks, List<Partition> partitions, KafkaReader reader) {
        Map<Partition, Long> starts = new LinkedHashMap<>();
        partitions.forEach(each -> starts.put(each, Long.valueOf(marks.getOrDefault(key(each), "0"))));
        List<Partition> unseen = partitions.stream()
                .filter(each -> !marks.containsKey(each.topic()))
                .toList();
        if (!unseen.isEmpty()) {
            starts.putAll(reader.earliest(unseen));
            reader.groupOffsets(unseen).forEach((partition, committed) -> starts.put(partition, committed.offset()));
        }
        return starts;
    }

    /** Returns the stored leader epoch of each of the partitions that has one. */
    static Map<Partition, Integer> epochs(Map<String, String> marks, Collection<Partition> partitions) {
        return partitions.stream()
                .filter(each -> marks.containsKey(key(each) + EPOCH))
                .collect(Collectors.toMap(each -> each, each -> Integer.valueOf(marks.get(key(each) + EPOCH))));
    }

    /** The first partition of each topic among these that was known under another id. */
    static List<Partition> recreated(Map<String, String> marks, Collection<Partition> partitions) {
        return partitions.stream()
                .filter(each ->
                        !marks.getOrDefault(each.topic(), each.topicId()).equals(each.topicId()))
                .filter(each -> each.number() == 0)
                .toList();
    }

    /** Stores the offsets of those partitions that have none. An earlier topic's stay, in case a lagging broker names it again. */
    static void begin(Write write, KafkaTable table, Map<Partition, Long> starts) {
        change(
                write,
                table,
                marks -> starts.forEach((partition, offset) -> {
                    marks.put(partition.topic(), partition.topicId());
                    marks.putIfAbsent(key(partition), offset.toString());
                }));
    }

    /** Fails, now or at the commit, unless the stored offsets are those from which the block was read. */
    static void advance(Write write, KafkaTable table, Map<Partition, Long> from, Progress progress) {
        change(
                write,
                table,
                marks -> progress.next().forEach((partition, offset) -> {
                    if (!String.valueOf(from.get(partition)).equals(marks.put(key(partition), offset.toString()))) {
                        throw new QueryException(
                                ABORTED,
                                "The stored offset of " + partition + " has moved, so reading goes on from there");
                    }
                    if (marks.containsKey(UNCLAIMED)) {
                        marks.put(key(partition) + CLAIMED, "");
                    }
                    marks.compute(
                            key(partition) + EPOCH,
                            (key, old) -> Objects.toString(progress.epochs().get(partition), null));
                }));
    }

    private static void change(Write write, KafkaTable table, Consumer<Map<String, String>> edit) {
        write.change(state -> {
            Map<String, String> marks = new TreeMap<>(state.marks(table.id()));
            edit.accept(marks);
            return share(state, table, marks);
        });
    }

    private static State share(State state, KafkaTable table, Map<String, String> marks) {
        State changed = state;
        for (KafkaTable member : Groups.members(state, table)) {
            Map<String, String> own = new TreeMap<>(marks);
            own.computeIfPresent(Groups.BROKERS, (key, brokers) -> Groups.spelling(member));
            changed = changed.withMarks(member.id(), Collections.unmodifiableMap(own));
        }
        return changed;
    }
}
