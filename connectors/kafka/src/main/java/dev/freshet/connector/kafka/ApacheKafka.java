package dev.freshet.connector.kafka;

import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.external.kafka.client.KafkaConnector;
import dev.freshet.external.kafka.client.KafkaReader;
import dev.freshet.external.kafka.client.KafkaWriter;

/** The connector's entry, which core finds as a service. */
public final class ApacheKafka implements KafkaConnector {
    @Override
    public KafkaReader reader(Settings table, String clientId, Cancellation cancellation) {
        return new PartitionReader(new Brokers(table), clientId, cancellation);
    }

    @Override
    public KafkaWriter writer(Settings table, String topic, Cancellation cancellation) {
        return new TransactionWriter(new Brokers(table), topic, cancellation);
    }
}
