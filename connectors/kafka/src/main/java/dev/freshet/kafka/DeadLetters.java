package dev.freshet.kafka;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Maps;
import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.InternalTable;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** The stored table behind system.dead_letter_queue. It is created with its first row, and outlives the Kafka tables. */
final class DeadLetters {
    private static final String NAME = "dead_letters";
    private static final Duration KEPT = Duration.ofDays(30);
    private static final List<Field> FIELDS = List.of(
            new Field("event_time", Types.DATE_TIME),
            new Field("event_date", Types.DATE),
            new Field("table_engine", Types.STRING),
            new Field("database", Types.STRING),
            new Field("table", Types.STRING),
            new Field("error", Types.STRING),
            new Field("raw_message", Types.STRING),
            new Field("kafka_topic_name", Types.STRING),
            new Field("kafka_partition", Types.UINT64),
            new Field("kafka_offset", Types.UINT64),
            new Field("kafka_key", Types.STRING));

    private static final long MILLIS_BETWEEN_CHECKS = 50;

    private final ReentrantLock lock = new ReentrantLock();

    DeadLetters() {}

    /**
     * Runs a write that adds letters, from before its snapshot to its end. Two at once would both create the table, or both
     * delete the same old rows, and a conflict between transactions reopens the database.
     */
    <T> T exclusively(Cancellation cancellation, Supplier<T> write) {
        try {
            do {
                cancellation.check();
            } while (!lock.tryLock(MILLIS_BETWEEN_CHECKS, TimeUnit.MILLISECONDS));
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new QueryException(QUERY_WAS_CANCELLED, "The consumer was interrupted");
        }
        try {
            return write.get();
        } finally {
            lock.unlock();
        }
    }

    private static Plan.Scan scan() {
        return new InternalTable(NAME, FIELDS).scan();
    }

    static Plan rows(Snapshot snapshot) {
        return snapshot.transaction().hasTable(NAME) ? scan() : Plans.constants(FIELDS, List.of());
    }

    /** @param broken has the virtual columns */
    static void add(Write write, TableDefinition table, Plan broken) {
        Plan.Scan scan = scan();
        Transaction transaction = write.transaction();
        if (!transaction.hasTable(NAME)) {
            transaction.createTable(scan);
        }
        Instant now = Instant.ofEpochSecond(write.now() / 1000);
        transaction.delete(scan, Expressions.call("less", scan.columns().get(0), time(now.minus(KEPT))));
        List<Expression> values = new ArrayList<>(List.of(
                time(now),
                Expressions.call("toDate", time(now)),
                Expressions.literal(table.engine()),
                Expressions.literal(table.name().database()),
                Expressions.literal(table.name().table())));
        for (String name : List.of("_error", "_raw_message", "_topic", "_partition", "_offset", "_key")) {
            broken.columns().stream().filter(each -> each.name().equals(name)).forEach(values::add);
        }
        transaction.insert(scan, Plans.project(broken, Maps.zip(scan().columns(), values)));
    }

    private static Expression time(Instant time) {
        return new Expression.Literal(Types.DATE_TIME, time);
    }
}
