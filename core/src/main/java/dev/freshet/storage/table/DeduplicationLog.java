package dev.freshet.storage.table;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.collect.Maps;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Setting;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.function.Accumulator;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The identities of the last blocks that a table took, for each partition of each block. They commit with the rows. */
public final class DeduplicationLog {
    private static final Column TABLE = new Column("table", Types.INT64);
    private static final Column NUMBER = new Column("number", Types.INT64);
    private static final Column PARTITION = new Column("partition", Types.STRING);
    private static final Column IDENTITY = new Column("identity", Types.STRING);
    public static final Plan.Scan LOG = new Plan.Scan(
            Plan.Scan.UNVERSIONED,
            "inserted_blocks",
            Maps.zip(
                    List.of(TABLE, NUMBER, PARTITION, IDENTITY),
                    List.of("table_id", "number", "partition_id", "identity")));

    /** A Replicated table's blocks are numbered by the clock, so that their numbers also tell their age. */
    private static final long NUMBERS_FOR_A_MILLISECOND = 1000;

    private final long now;
    private final Transaction transaction;
    private final TableDefinition table;
    private final Expression ofTable;

    public DeduplicationLog(Write write, TableDefinition table) {
        write.requireLocked(table);
        this.now = write.now();
        this.transaction = write.transaction();
        this.table = table;
        this.ofTable = Expressions.call("equals", TABLE, Expressions.literal(table.id()));
    }

    public static long window(TableDefinition table) {
        TableEngine engine = table.tableEngine();
        Setting<Long> size =
                engine.isReplicated() ? ObjectSettings.REPLICATED_WINDOW : ObjectSettings.DEDUPLICATION_WINDOW;
        return engine.isMergeTree() ? table.settings().get(size) : 0;
    }

    /** Takes an identity for each partition id, remembers the new ones, and returns the partitions that were seen before. */
    public Set<String> admit(Map<String, String> identities) {
        Map<String, String> fresh = new LinkedHashMap<>(identities);
        Expression among = Expressions.call(
                "in",
                Stream.concat(
                                Stream.of(IDENTITY),
                                identities.values().stream().distinct().map(Expressions::literal))
                        .toList());
        for (List<@Nullable Object> seen : transaction.rows(Plans.select(
                Plans.filter(LOG, Expressions.and(List.of(ofTable, among))), List.of(PARTITION, IDENTITY)))) {
            fresh.remove(seen.get(0), seen.get(1));
        }
        if (!fresh.isEmpty()) {
            long newest = transaction.aggregate(Plans.filter(LOG, ofTable), AggregateCall.of(Accumulator::max, NUMBER))
                            instanceof Long number
                    ? number
                    : 0;
            boolean isTimed = table.tableEngine().isReplicated();
            long last = isTimed ? Math.max(newest, now * NUMBERS_FOR_A_MILLISECOND) : newest;
            List<List<Object>> rows = new ArrayList<>();
            fresh.forEach((partition, identity) ->
                    rows.add(List.of(table.id(), last + rows.size() + 1, partition, identity)));
            transaction.insert(LOG, Plans.constants(Plans.fields(LOG), rows));
            // The whole of the latest block stays, even if it has more partitions than the window has places.
            long outdated = Math.min(last, isTimed ? lastOutdated() : last + rows.size() - window(table));
            if (outdated > 0) {
                forget(Expressions.call("lessOrEquals", NUMBER, Expressions.literal(outdated)));
            }
        }
        return identities.keySet().stream()
                .filter(partition -> !fresh.containsKey(partition))
                .collect(Collectors.toSet());
    }

    /** The greatest number that has left a Replicated table's window, by its age or by its place. */
    private long lastOutdated() {
        long byAge = (now
                        - table.settings()
                                .get(ObjectSettings.REPLICATED_WINDOW_TIME)
                                .toMillis())
                * NUMBERS_FOR_A_MILLISECOND;
        Plan newestFirst = Plans.sort(
                Plans.select(Plans.filter(LOG, ofTable), List.of(NUMBER)), List.of(Expressions.call("negate", NUMBER)));
        return transaction.rows(new Plan.Limit(newestFirst, 1, window(table))).stream()
                .mapToLong(row -> (Long) requireNonNull(row.get(0)))
                .reduce(byAge, Math::max);
    }

    public void clear() {
        forget(Expressions.TRUE);
    }

    /** Forgets the partitions whose ids meet the condition. */
    public void clear(UnaryOperator<Expression> condition) {
        forget(condition.apply(PARTITION));
    }

    private void forget(Expression condition) {
        transaction.delete(LOG, Expressions.and(List.of(ofTable, condition)));
    }
}
