package dev.freshet.kafka;

import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Which of the database's tables are in one consumer group. A group is a name within a cluster, and a cluster has many
 * spellings, so each table notes the id that its own brokers gave. Until then, only the same spelling is known to be the same.
 */
final class Groups {
    /** These marks are a table's own, while its group shares all others. No topic's name has a #. */
    static final String CLUSTER = "#cluster";

    /** The broker list that gave the cluster's id. It is not the table's if the marks came from one that it replaced. */
    static final String BROKERS = "#brokers";

    private Groups() {}

    static String spelling(KafkaTable table) {
        return String.join(",", table.brokers());
    }

    static Optional<String> cluster(State state, KafkaTable table) {
        Map<String, String> marks = state.marks(table.id());
        return Optional.ofNullable(marks.get(CLUSTER))
                .filter(id -> spelling(table).equals(marks.get(BROKERS)));
    }

    static boolean areOne(State state, KafkaTable table, KafkaTable other) {
        return table.group().equals(other.group())
                && (table.brokers().equals(other.brokers())
                        || cluster(state, table)
                                .filter(id -> cluster(state, other).equals(Optional.of(id)))
                                .isPresent());
    }

    /** Returns the tables of this one's group, oldest first and with the detached ones. */
    static List<KafkaTable> members(State state, KafkaTable table) {
        Schema schema = state.schema();
        return KafkaTable.among(schema.withDetached()).stream()
                .filter(other -> areOne(state, table, other))
                .toList();
    }

    /** The topics that a table is to read: none unless it has a view, and within a group each goes to the oldest table that has. */
    static List<String> share(State state, List<KafkaTable> tables, KafkaTable table) {
        Predicate<KafkaTable> isRead =
                each -> !state.schema().triggeredBy(each.definition().name()).isEmpty();
        List<String> topics = new ArrayList<>(isRead.test(table) ? table.topics() : List.of());
        tables.stream()
                .filter(other -> other.id() < table.id() && areOne(state, table, other) && isRead.test(other))
                .forEach(other -> topics.removeAll(other.topics()));
        return topics;
    }
}
