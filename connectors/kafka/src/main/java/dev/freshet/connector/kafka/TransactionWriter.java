package dev.freshet.connector.kafka;

import dev.freshet.connector.KafkaWriter;
import dev.freshet.context.Cancellation;
import dev.freshet.context.KafkaSettings;
import dev.freshet.error.QueryException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** One transaction. No other that is open has its id, so two INSERTs never fence each other off. */
final class TransactionWriter implements KafkaWriter {
    private static final System.Logger LOG = System.getLogger(TransactionWriter.class.getName());
    private static final int ANSWER_MILLIS = 15_000;

    /** The brokers' own limit decides. They take no request of more than 100 MiB unless they are told to. */
    private static final int MOST_MESSAGE_BYTES = 96 << 20;

    /** The brokers remember an id for a week, so this process numbers its ids and uses the lowest that is free. */
    private static final String PROCESS = UUID.randomUUID().toString();

    private static final Set<Integer> NUMBERS_IN_USE = ConcurrentHashMap.newKeySet();

    private final Brokers brokers;
    private final String topic;
    private final String action;
    private final Cancellation cancellation;
    private final Producer<byte[], byte[]> producer;
    private final int number;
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
        all.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, MOST_MESSAGE_BYTES);
        all.put(ProducerConfig.BUFFER_MEMORY_CONFIG, MOST_MESSAGE_BYTES);
        all.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, ANSWER_MILLIS);
        all.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, ANSWER_MILLIS);
        all.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 2 * ANSWER_MILLIS);
        all.put(
                ProducerConfig.COMPRESSION_TYPE_CONFIG,
                brokers.settings().get(KafkaSettings.CODEC).name().toLowerCase(Locale.ROOT));
        number = takeNumber();
        all.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, clientId + "-" + PROCESS + "-" + number);
        try {
            producer = begin(brokers, action, all);
        } catch (RuntimeException failure) {
            NUMBERS_IN_USE.remove(number);
            throw failure;
        }
    }

    private static int takeNumber() {
        int free = 0;
        while (!NUMBERS_IN_USE.add(free)) {
            free++;
        }
        return free;
    }

    private static Producer<byte[], byte[]> begin(Brokers brokers, String action, Map<String, Object> configuration) {
        Producer<byte[], byte[]> producer = brokers.call(
                action, () -> new KafkaProducer<>(configuration, new ByteArraySerializer(), new ByteArraySerializer()));
        try {
            producer.initTransactions();
            producer.beginTransaction();
            return producer;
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
            NUMBERS_IN_USE.remove(number);
        }
    }
}
