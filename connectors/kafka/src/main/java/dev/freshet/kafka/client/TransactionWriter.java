package dev.freshet.kafka.client;

import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionState;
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
    private static final Duration VISIBLE_WITHIN = Duration.ofSeconds(5);
    private static final int CHECK_MILLIS = 5;

    /** The brokers' own limit decides. They take no request of more than 100 MiB unless they are told to. */
    private static final int MAX_MESSAGE_BYTES = 96 << 20;

    /** The brokers remember an id for a week, so this process numbers its ids and uses the lowest that is free. */
    private static final String PROCESS = UUID.randomUUID().toString();

    private static final Set<Integer> NUMBERS_IN_USE = ConcurrentHashMap.newKeySet();

    private final Brokers brokers;
    private final String topic;
    private final String action;
    private final Cancellation cancellation;
    private final Producer<byte[], byte[]> producer;
    private final int number;
    private final String clientId;
    private final String transactionalId;
    private volatile @Nullable Exception refusal;
    private boolean reachedCommit;

    TransactionWriter(Brokers brokers, String topic, Cancellation cancellation) {
        this.brokers = brokers;
        this.topic = topic;
        this.action = "write to topic " + topic;
        this.cancellation = cancellation;
        String named = brokers.settings().get(KafkaSettings.CLIENT_ID);
        clientId = named.isEmpty() ? "freshet" : named;
        Map<String, Object> all = brokers.configuration(clientId);
        all.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, MAX_MESSAGE_BYTES);
        all.put(ProducerConfig.BUFFER_MEMORY_CONFIG, MAX_MESSAGE_BYTES);
        all.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, ANSWER_MILLIS);
        all.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, ANSWER_MILLIS);
        all.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 2 * ANSWER_MILLIS);
        all.put(
                ProducerConfig.COMPRESSION_TYPE_CONFIG,
                brokers.settings().get(KafkaSettings.CODEC).name().toLowerCase(Locale.ROOT));
        number = takeNumber();
        transactionalId = clientId + "-" + PROCESS + "-" + number;
        all.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, transactionalId);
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
        try {
            awaitVisible();
        } catch (ExecutionException | TimeoutException | KafkaException unknown) {
            // The commit stands, so the statement must not fail. Brokers before 3.0 cannot be asked at all.
            LOG.log(System.Logger.Level.DEBUG, "Cannot tell whether the messages are visible yet", unknown);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** The brokers confirm a commit before they mark it in the partitions, and until then the next query would miss its messages. */
    private void awaitVisible() throws ExecutionException, TimeoutException, InterruptedException {
        long deadline = System.nanoTime() + VISIBLE_WITHIN.toNanos();
        Admin admin = Admin.create(brokers.configuration(clientId));
        try {
            while (admin.describeTransactions(List.of(transactionalId))
                                    .description(transactionalId)
                                    .get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)
                                    .state()
                            == TransactionState.PREPARE_COMMIT
                    && deadline - System.nanoTime() > 0) {
                Thread.sleep(CHECK_MILLIS);
            }
        } finally {
            admin.close(Duration.ZERO);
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
