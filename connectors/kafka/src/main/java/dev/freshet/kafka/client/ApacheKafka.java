package dev.freshet.kafka.client;

import dev.freshet.access.AllowedHosts;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;

/** The way into Kafka's library. */
record ApacheKafka(AllowedHosts hosts) implements KafkaConnector {
    @Override
    public KafkaReader reader(Settings table, String clientId, Cancellation cancellation) {
        return new PartitionReader(new Brokers(table).checked(hosts), clientId, cancellation);
    }

    @Override
    public KafkaWriter writer(Settings table, String topic, Cancellation cancellation) {
        return new TransactionWriter(new Brokers(table).checked(hosts), topic, cancellation);
    }
}
