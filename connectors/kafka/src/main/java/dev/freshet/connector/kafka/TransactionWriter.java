package dev.freshet.connector.kafka;

import dev.freshet.connector.KafkaWriter;
import dev.freshet.context.Cancellation;
import dev.freshet.context.KafkaSettings;
import dev.freshet.error.QueryException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** One transaction, under an id of its own, so that two INSERTs never fence each other off. */
final class TransactionWriter implements KafkaWriter {
    private static final System.Logger LOG = System.getLogger(TransactionWriter.class.getName());
    private static final int ANSWER_MILLIS = 15_000;

    private final Brokers brokers;
    private final String topic;
    private final String action;
    private final Cancellation cancellation;
    private final Producer<byte[], byte[]> producer;
    private volatile @Nullable Exception refusal;
    private boolean reachedCommit;

    TransactionWriter(Brokers brokers, String topic, Cancellation cancellation) {
        this.brokers = brokers;
        this.topic = topic;
        this.action = "write to topic " + topic;
        this.cancellation = cancellation;
        String named = brokers.settings().get(KafkaSettings.CLIENT_ID);
        String clientId = named.isEmpty() ? "freshet" : named;
        Map<String, Object> all = brokers.configuration(clientId);
        all.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, clientId + "-" + UUID.randomUUID());
        all.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, ANSWER_MILLIS);
        all.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, ANSWER_MILLIS);
        all.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 2 * ANSWER_MILLIS);
        all.put(
                ProducerConfig.COMPRESSION_TYPE_CONFIG,
                brokers.settings().get(KafkaSettings.CODEC).name().toLowerCase(Locale.ROOT));
        producer = brokers.call(
                action, () -> new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer()));
        try {
            producer.initTransactions();
            producer.beginTransaction();
        } catch (KafkaException failure) {
            producer.close(Duration.ZERO);
            throw brokers.failure("begin a transaction", failure);
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes the outcome.
    public void send(byte @Nullable [] key, byte[] value) {
        check();
        brokers.run(
                action,
                () -> producer.send(new ProducerRecord<>(topic, key, value), (written, failure) -> {
                    if (failure != null && refusal == null) {
                        refusal = failure;
                    }
                }));
    }

    private void check() {
        cancellation.check();
        Exception failure = refusal;
        if (failure != null) {
            throw brokers.failure(action, failure);
        }
    }

    @Override
    public void commit() {
        brokers.run(action, producer::flush);
        check();
        reachedCommit = true;
        try {
            brokers.run(action, producer::commitTransaction);
        } catch (QueryException failure) {
            throw failure.within("and the statement may or may not have taken effect");
        }
    }

    @Override
    public void close() {
        try {
            if (!reachedCommit) {
                producer.abortTransaction();
            }
        } catch (KafkaException failure) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    brokers.failure("abort a transaction", failure).reason() + ". It will time out");
        } finally {
            producer.close(Duration.ZERO);
        }
    }
}
