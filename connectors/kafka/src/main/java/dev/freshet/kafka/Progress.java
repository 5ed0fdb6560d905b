package dev.freshet.kafka;

import dev.freshet.kafka.client.KafkaReader.Batch;
import dev.freshet.kafka.client.KafkaReader.Jump;
import dev.freshet.kafka.client.KafkaReader.Partition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Where the polls of one block have brought the partitions that advanced. */
record Progress(Map<Partition, Long> next, Map<Partition, Integer> epochs, List<Jump> jumps) {
    Progress() {
        this(new HashMap<>(), new HashMap<>(), new ArrayList<>());
    }

    void add(Batch batch) {
        next.putAll(batch.next());
        epochs.keySet().removeAll(batch.next().keySet());
        epochs.putAll(batch.epochs());
        jumps.addAll(batch.jumps());
    }
}
