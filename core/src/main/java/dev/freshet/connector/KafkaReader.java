package dev.freshet.connector;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Reads committed messages from the offsets that it is given. It joins no group, so nobody can take a partition from it. */
public interface KafkaReader extends AutoCloseable {
    /** The id tells a topic from an earlier one of its name. */
    record Partition(String topic, String topicId, int number) {
        @Override
        public String toString() {
            return "partition " + number + " of topic " + topic;
        }
    }

    /** The timestamp is in milliseconds, and negative if there is none. A tombstone has an empty value. */
    @SuppressWarnings("ArrayRecordComponent")
    record Message(
            Partition partition,
            long offset,
            long timestamp,
            byte[] key,
            byte[] value,
            List<Map.Entry<String, byte[]>> headers) {}

    /** The broker no longer has the offset that was due, so reading goes on from another. */
    record Jump(Partition partition, long from, long to) {}

    /** It has a next offset for each partition that advanced, if only over aborted messages and transactions' markers. */
    record Batch(List<Message> messages, Map<Partition, Long> next, List<Jump> jumps) {}

    /** The partitions of those of the topics that exist, in order. */
    List<Partition> partitions(List<String> topics);

    Map<Partition, Long> earliest(Collection<Partition> partitions);

    /** The offsets up to which every transaction has ended. */
    Map<Partition, Long> ends(Collection<Partition> partitions);

    /** For those of the partitions in which the group has one. */
    Map<Partition, Long> groupOffsets(Collection<Partition> partitions);

    /** Waits briefly, even when cancelled. */
    void commitToGroup(Map<Partition, Long> offsets);

    void assign(Map<Partition, Long> offsets);

    Batch poll(Duration wait);

    @Override
    void close();
}
