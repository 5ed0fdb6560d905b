package dev.freshet.kafka.client;

import org.jspecify.annotations.Nullable;

/** One Kafka transaction. Closing it aborts it, unless it has committed. */
public interface KafkaWriter extends AutoCloseable {
    void send(byte @Nullable [] key, byte[] value);

    void commit();

    @Override
    void close();
}
