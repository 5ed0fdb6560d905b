package dev.freshet.kafka.client;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Reads committed messages from the offsets that it is given. It joins no group, so no rebalance takes a partition from it. */
public interface KafkaReader extends AutoCloseable {
    /** The id of every topic on brokers that give none. */
    String NO_ID = "AAAAAAAAAAAAAAAAAAAAAA";

    /** An offset of the group, with the text that was committed beside it. */
    record Committed(long offset, String note) {}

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

    /**
     * What one poll brought.
     *
     * @param next has an offset for each partition that advanced, if only over aborted messages and transactions' markers
     * @param epochs has, where it is known, the epoch of the leader that wrote the message before that offset
     */
    record Batch(List<Message> messages, Map<Partition, Long> next, Map<Partition, Integer> epochs, List<Jump> jumps) {}

    /** The cluster's id, or else its list of brokers. */
    String cluster();

    /** The partitions of those of the topics that exist, in order. */
    List<Partition> partitions(List<String> topics);

    Map<Partition, Long> earliest(Collection<Partition> partitions);

    /** The offsets up to which every transaction has ended. */
    Map<Partition, Long> ends(Collection<Partition> partitions);

    /** Returns the group's offset in each of the partitions in which it has one. */
    Map<Partition, Committed> groupOffsets(Collection<Partition> partitions);

    /** Waits briefly, even when cancelled. */
    void commitToGroup(Map<Partition, Long> offsets, String note);

    /** With the epochs, a poll finds out if a later leader has cut the log below an offset, however far it has grown since. */
    void assign(Map<Partition, Long> offsets, Map<Partition, Integer> epochs);

    Batch poll(Duration wait);

    @Override
    void close();
}
