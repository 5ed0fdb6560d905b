package dev.freshet.kafka.client;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;
import static dev.freshet.error.ErrorCode.AUTHENTICATION_FAILED;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.NETWORK_ERROR;

import dev.freshet.access.AllowedHosts;
import dev.freshet.context.Settings;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** How a table's brokers are reached, and how their failures are worded. */
record Brokers(Settings settings) {
    private static final int DEFAULT_PORT = 9092;
    private static final Duration ANSWER_TIME = Duration.ofSeconds(5);

    private List<String> addresses() {
        return Stream.of(settings.get(KafkaSettings.BROKERS).split(",", -1))
                .map(String::strip)
                .map(broker -> broker.matches(".*:\\d+") ? broker : broker + ":" + DEFAULT_PORT)
                .toList();
    }

    /**
     * Fails unless the brokers are allowed. Those that the table lists name the ones that have the data, and the library has no hook
     * before it connects to these. So a client that goes no further asks for them first.
     */
    Brokers checked(AllowedHosts hosts) {
        addresses().forEach(address -> hosts.requireAuthority(address.replaceFirst("^\\w+://", ""), DEFAULT_PORT));
        if (hosts.isRestricted()) {
            run("reach Kafka", () -> {
                try (KafkaConsumer<byte[], byte[]> probe = new KafkaConsumer<>(
                        configuration("freshet-probe"), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
                    probe.listTopics(ANSWER_TIME).values().stream()
                            .flatMap(List::stream)
                            .flatMap(partition -> Stream.of(partition.replicas()))
                            .filter(node -> !node.isEmpty())
                            .distinct()
                            .forEach(node -> hosts.require(node.host(), node.port()));
                }
            });
        }
        return this;
    }

    /** What all kinds of client need. */
    Map<String, Object> configuration(String clientId) {
        Map<String, Object> all = new HashMap<>();
        all.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, addresses());
        all.put(CommonClientConfigs.CLIENT_ID_CONFIG, clientId);
        all.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
        all.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, "");
        all.put(
                CommonClientConfigs.SECURITY_PROTOCOL_CONFIG,
                settings.get(KafkaSettings.PROTOCOL).name());
        if (!settings.get(KafkaSettings.USER).isEmpty()) {
            String mechanism = settings.get(KafkaSettings.MECHANISM).toUpperCase(Locale.ROOT);
            all.put(SaslConfigs.SASL_MECHANISM, mechanism);
            all.put(
                    SaslConfigs.SASL_JAAS_CONFIG,
                    "%s required username=%s password=%s;"
                            .formatted(
                                    (mechanism.equals("PLAIN") ? PlainLoginModule.class : ScramLoginModule.class)
                                            .getName(),
                                    quoted(settings.get(KafkaSettings.USER)),
                                    quoted(settings.get(KafkaSettings.PASSWORD))));
        }
        return all;
    }

    /** So that no name or password can end its string and go on as JAAS syntax. */
    private static String quoted(String text) {
        return '"'
                + text.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }

    <T> T call(String action, Supplier<T> work) {
        try {
            return work.get();
        } catch (KafkaException failure) {
            throw failure(action, failure);
        }
    }

    void run(String action, Runnable work) {
        try {
            work.run();
        } catch (KafkaException failure) {
            throw failure(action, failure);
        }
    }

    /** The cause is not kept, so nothing of the client's configuration can reach a log through it. */
    QueryException failure(String action, Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null && !(cause instanceof ApiException)) {
            cause = cause.getCause();
        }
        String reason =
                Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
        ErrorCode code = NETWORK_ERROR;
        if (cause instanceof AuthenticationException) {
            code = AUTHENTICATION_FAILED;
        } else if (cause instanceof AuthorizationException) {
            code = ACCESS_DENIED;
        } else if (cause instanceof RecordTooLargeException) {
            code = INCORRECT_DATA;
            reason =
                    "a message is too large. Raise the topic's max.message.bytes, up to 96 MiB, or lower kafka_max_rows_per_message";
        } else if (cause instanceof InvalidRecordException) {
            code = INCORRECT_DATA;
        } else if (cause instanceof UnknownMemberIdException) {
            reason = "other clients are members of the group";
        } else if (cause instanceof TimeoutException || cause instanceof java.util.concurrent.TimeoutException) {
            reason = "no broker answered in time" + (cause.getMessage() == null ? "" : " (" + reason + ")");
        }
        String password = settings.get(KafkaSettings.PASSWORD);
        return new QueryException(
                code,
                "Cannot %s at %s: %s"
                        .formatted(
                                action,
                                settings.get(KafkaSettings.BROKERS),
                                (password.isEmpty() ? reason : reason.replace(password, "[HIDDEN]"))
                                        .replaceFirst("\\.$", "")));
    }
}
