package dev.freshet.kafka;

import static dev.freshet.error.ErrorCode.ABORTED;

import dev.freshet.catalog.KafkaTable;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.connector.KafkaReader;
import dev.freshet.connector.KafkaReader.Partition;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plans;
import dev.freshet.storage.Write;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The next offset to read in each partition, kept among a table's marks: {@code topic} gives a topic's id, and {@code
 * id/partition} an offset. All tables of one group have the same marks, so one can take over exactly where another stopped.
 */
public final class Offsets {
    private Offsets() {}

    /** Gives a table that is being created the marks of its group, which may be those of the table that it replaces. */
    public static void inherit(Write write, KafkaTable table) {
        write.change(state -> group(state, table)
                .map(other -> state.marks(other.id()))
                .filter(marks -> !marks.isEmpty())
                .findFirst()
                .map(marks -> state.withMarks(table.id(), marks))
                .orElse(state));
    }

    private static Stream<KafkaTable> group(State state, KafkaTable table) {
        Schema schema = state.schema();
        return KafkaTable.among(Plans.concat(schema.definitions(), schema.detached())).stream()
                .filter(table::isInGroupWith);
    }

    private static String key(Partition partition) {
        return partition.topicId() + "/" + partition.number();
    }

    static boolean areKnown(Map<String, String> marks, List<Partition> partitions) {
        return partitions.stream()
                .allMatch(each -> marks.containsKey(key(each)) && each.topicId().equals(marks.get(each.topic())));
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
            starts.putAll(reader.groupOffsets(unseen));
        }
        return starts;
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
    static void advance(Write write, KafkaTable table, Map<Partition, Long> from, Map<Partition, Long> to) {
        change(
                write,
                table,
                marks -> to.forEach((partition, offset) -> {
                    if (!String.valueOf(from.get(partition)).equals(marks.put(key(partition), offset.toString()))) {
                        throw new QueryException(
                                ABORTED,
                                "The stored offset of " + partition + " has moved, so reading goes on from there");
                    }
                }));
    }

    private static void change(Write write, KafkaTable table, Consumer<Map<String, String>> edit) {
        write.change(state -> {
            Map<String, String> marks = new TreeMap<>(state.marks(table.id()));
            edit.accept(marks);
            State changed = state;
            for (KafkaTable member : group(state, table).toList()) {
                changed = changed.withMarks(member.id(), Collections.unmodifiableMap(marks));
            }
            return changed;
        });
    }
}
