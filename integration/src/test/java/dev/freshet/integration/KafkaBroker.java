package dev.freshet.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.metadata.storage.Formatter;

/** A real broker in this JVM, on loopback. It takes seconds to start, so tests share one and use topics of their own. */
final class KafkaBroker {
    static final String USER = "reader";
    static final String PASSWORD = "pass \"word\\; x=1";

    static final String KEY_STORE_PASSWORD = "only for tests";

    private static final String HOST = "127.0.0.1";
    private static KafkaBroker shared;

    private final Properties properties = new Properties();
    private final Path folder;
    private final String address;
    private final String saslAddress;
    private final String tlsAddress;
    private final OldBroker old;
    private final Admin admin;
    private final AtomicInteger topics = new AtomicInteger();
    private KafkaRaftServer server;

    /** It is stopped when the JVM ends. */
    static synchronized KafkaBroker shared() {
        if (shared == null) {
            try {
                shared = new KafkaBroker();
            } catch (Exception failure) {
                throw new IllegalStateException("The broker did not start", failure);
            }
            Runtime.getRuntime().addShutdownHook(new Thread(shared::remove));
        }
        return shared;
    }

    private KafkaBroker() throws Exception {
        folder = Files.createTempDirectory("freshet-kafka-");
        old = new OldBroker(Program.freePort());
        address = HOST + ":" + Program.freePort();
        saslAddress = HOST + ":" + Program.freePort();
        tlsAddress = HOST + ":" + Program.freePort();
        configure(HOST + ":" + Program.freePort());
        createCertificate();
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                .setNodeId(1)
                .setClusterId(Uuid.randomUuid().toString())
                .setControllerListenerName("CONTROLLER")
                .setMetadataLogDirectory(folder.toString())
                .addDirectory(folder.toString())
                .run();
        start();
        admin = Admin.create(client(Map.of()));
    }

    /** A loopback port on which nothing ever answers, for as long as the socket is open. */
    @SuppressWarnings("AddressSelection")
    static ServerSocket reserve() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getByName(HOST));
    }

    private void configure(String controller) {
        String listeners = "PLAINTEXT://" + address + ",SASL_PLAINTEXT://" + saslAddress + ",SSL://" + tlsAddress;
        properties.putAll(Map.of(
                "process.roles", "broker,controller",
                "node.id", "1",
                "listeners", listeners + ",OLD://" + HOST + ":" + old.target() + ",CONTROLLER://" + controller,
                "advertised.listeners", listeners + ",OLD://" + old.address(),
                "listener.security.protocol.map",
                        "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,SSL:SSL,OLD:PLAINTEXT,CONTROLLER:PLAINTEXT",
                "controller.listener.names", "CONTROLLER",
                "controller.quorum.voters", "1@" + controller,
                "log.dirs", folder.toString(),
                "auto.create.topics.enable", "false",
                "log.cleaner.enable", "false"));
        properties.putAll(Map.of(
                "offsets.topic.replication.factor", "1",
                "offsets.topic.num.partitions", "1",
                "transaction.state.log.replication.factor", "1",
                "transaction.state.log.min.isr", "1",
                "transaction.state.log.num.partitions", "1",
                "group.initial.rebalance.delay.ms", "0"));
        properties.put("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256");
        properties.put(
                "listener.name.sasl_plaintext.plain.sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required user_%s=\"%s\";"
                        .formatted(USER, PASSWORD.replace("\\", "\\\\").replace("\"", "\\\"")));
        properties.put(
                "listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required;");
    }

    private void createCertificate() throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
        command.addAll(List.of("-genkeypair -keyalg EC -dname CN=broker -ext".split(" ", -1)));
        command.addAll(List.of("SAN=ip:" + HOST, "-keystore", keyStore().toString(), "-storepass", KEY_STORE_PASSWORD));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        assertThat(keytool.waitFor()).as(output).isZero();
        properties.put("ssl.keystore.location", keyStore().toString());
        properties.put("ssl.keystore.type", "PKCS12");
        properties.put("ssl.keystore.password", KEY_STORE_PASSWORD);
    }

    synchronized void start() {
        if (server == null) {
            server = new KafkaRaftServer(KafkaConfig.fromProps(properties), Time.SYSTEM);
            server.startup();
        }
    }

    /** It keeps its topics and its ports. */
    synchronized void stop() {
        if (server != null) {
            server.shutdown();
            server.awaitShutdown();
            server = null;
        }
    }

    private void remove() {
        admin.close(Duration.ZERO);
        stop();
        try {
            Utils.delete(folder.toFile());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    String address() {
        return address;
    }

    OldBroker old() {
        return old;
    }

    /** The file with a partition's messages, as long as it has a single segment. */
    Path log(String topic, int partition) {
        return folder.resolve(topic + "-" + partition).resolve("0".repeat(20) + ".log");
    }

    String saslAddress() {
        return saslAddress;
    }

    String tlsAddress() {
        return tlsAddress;
    }

    /** It holds the broker's self-signed certificate. */
    Path keyStore() {
        return folder.resolve("broker.p12");
    }

    Admin admin() {
        return admin;
    }

    Map<String, Object> client(Map<String, Object> more) {
        Map<String, Object> all = new HashMap<>(more);
        all.put("bootstrap.servers", address);
        all.put("enable.metrics.push", false);
        return all;
    }

    Producer<byte[], byte[]> producer(Map<String, Object> more) {
        return new KafkaProducer<>(client(more), new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** A name that no topic has had. */
    String newName() {
        return "topic" + topics.incrementAndGet();
    }

    String newTopic(int partitions) {
        String name = newName();
        createTopic(name, partitions);
        return name;
    }

    /** Returns once the broker leads its partitions. */
    void createTopic(String name, int partitions) {
        get(admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1)))
                .all());
        awaitPartition(name, partitions - 1);
    }

    void awaitPartition(String topic, int partition) {
        Database.await("partition " + partition + " of " + topic, () -> {
            try {
                get(admin.listOffsets(Map.of(new TopicPartition(topic, partition), OffsetSpec.latest()))
                        .all());
                return true;
            } catch (RetriableException notYet) {
                return false;
            }
        });
    }

    /** Returns once the messages are in the partition. */
    void send(String topic, int partition, String... messages) {
        send(Stream.of(messages)
                .map(message -> new ProducerRecord<byte[], byte[]>(topic, partition, null, message.getBytes(UTF_8)))
                .toList());
    }

    void send(List<ProducerRecord<byte[], byte[]>> records) {
        try (Producer<byte[], byte[]> producer = producer(Map.of())) {
            records.stream().map(producer::send).toList().forEach(KafkaBroker::get);
        }
    }

    static <T> T get(Future<T> answer) {
        try {
            return answer.get();
        } catch (ExecutionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(failure);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(interrupted);
        }
    }
}
