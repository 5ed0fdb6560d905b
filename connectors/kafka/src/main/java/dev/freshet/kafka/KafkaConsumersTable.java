package dev.freshet.kafka;

import static dev.freshet.system.Rows.flag;
import static dev.freshet.system.Rows.row;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.collect.Lists;
import dev.freshet.kafka.ConsumerStatus.Assignment;
import dev.freshet.kafka.ConsumerStatus.Problem;
import dev.freshet.kafka.ConsumerStatus.Report;
import dev.freshet.plan.Plan;
import dev.freshet.system.Rows;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** system.kafka_consumers: a row for each consumer, and one for a table that has none. */
final class KafkaConsumersTable {
    private static final String STRUCTURE = """
            database String, table String, consumer_id String, `assignments.topic` Array(String),
            `assignments.partition_id` Array(Int32), `assignments.current_offset` Array(Int64), `assignments.lag` Array(Int64),
            `exceptions.time` Array(DateTime), `exceptions.text` Array(String), last_poll_time DateTime,
            num_messages_read UInt64, last_commit_time DateTime, num_commits UInt64, last_rebalance_time DateTime,
            num_rebalance_revocations UInt64, num_rebalance_assignments UInt64, is_currently_used UInt8, lag UInt64,
            num_broken_messages UInt64, num_errors UInt64""";
    private static final Report NONE =
            new Report("", List.of(), List.of(), Instant.EPOCH, Instant.EPOCH, Instant.EPOCH, 0, 0, 0, 0, 0);

    private KafkaConsumersTable() {}

    static Plan plan(List<KafkaConsumers.Overview> tables, Instant now) {
        return Rows.table(
                STRUCTURE,
                tables.stream()
                        .flatMap(table -> (table.consumers().isEmpty() ? List.of(NONE) : table.consumers())
                                .stream().map(consumer -> describe(table, consumer, now))));
    }

    private static List<@Nullable Object> describe(KafkaConsumers.Overview table, Report consumer, Instant now) {
        QualifiedName name = table.table().definition().name();
        List<Assignment> assignments = consumer.assignments();
        List<Problem> problems = Lists.concat(
                consumer.problems(),
                table.leftTopics().stream()
                        .map(topic -> new Problem(now, "Topic " + topic + " goes to an older table of the same group"))
                        .toList());
        return row(
                name.database(),
                name.table(),
                consumer.consumerId(),
                assignments.stream().map(each -> each.partition().topic()).toList(),
                assignments.stream()
                        .map(each -> (long) each.partition().number())
                        .toList(),
                assignments.stream().map(Assignment::offset).toList(),
                assignments.stream().map(Assignment::lag).toList(),
                problems.stream().map(each -> seconds(each.time())).toList(),
                problems.stream().map(Problem::text).toList(),
                seconds(consumer.polledAt()),
                BigInteger.valueOf(consumer.messages()),
                seconds(consumer.committedAt()),
                BigInteger.valueOf(consumer.commits()),
                seconds(consumer.assignedAt()),
                BigInteger.valueOf(Math.max(0, consumer.timesAssigned() - 1)),
                BigInteger.valueOf(consumer.timesAssigned()),
                flag(!table.consumers().isEmpty()),
                BigInteger.valueOf(
                        assignments.stream().mapToLong(Assignment::lag).sum()),
                BigInteger.valueOf(consumer.brokenMessages()),
                BigInteger.valueOf(consumer.errors()));
    }

    private static Instant seconds(Instant time) {
        return Instant.ofEpochSecond(time.getEpochSecond());
    }
}
