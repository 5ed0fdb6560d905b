package dev.freshet.storage.table;

import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.MergeRules;
import dev.freshet.analyze.merge.ColumnMerges;
import dev.freshet.analyze.table.Expiry;
import dev.freshet.analyze.table.Partitions;
import dev.freshet.analyze.table.Rollup;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Merges and expires one table's rows, whole for OPTIMIZE or a slice at a time in the background. Both are changes. */
public final class Merges {
    private static final int KEYS_IN_A_SLICE = 20_000;
    private static final int ROWS_IN_A_SLICE = 500_000;

    private final TableDefinition table;
    private final Analyzer analyzer;
    private final Plan.Scan scan;

    public Merges(TableDefinition table, Analyzer analyzer) {
        this.table = table;
        this.analyzer = analyzer;
        this.scan = table.scan();
    }

    /** The columns on which conditions for this object's methods are stated. */
    public Plan.Scan scan() {
        return scan;
    }

    private List<Expression> keys() {
        return MergeRules.keys(analyzer, table, scan);
    }

    /** The keys that occur in several of the rows, each with its count last. */
    private Plan repeatedKeys(Plan rows, List<Expression> keys) {
        Column count = new Column("count", Types.INT64);
        Plan groups =
                new Plan.Aggregate(rows, Maps.zip(columnsFor(keys), keys), Map.of(count, AggregateCall.countRows()));
        return Plans.filter(groups, Expressions.call("greater", count, Expressions.literal(1)));
    }

    private static List<Column> columnsFor(List<Expression> keys) {
        return keys.stream().map(key -> new Column("key", key.type())).toList();
    }

    private Plan withKeys(List<Expression> keys, Plan wanted) {
        return Plans.matching(
                Plan.Join.Kind.SEMI, scan, keys, wanted, wanted.columns().subList(0, keys.size()));
    }

    /** Keys to merge, and whether they are all that was due. */
    public record Slice(Plan keys, long rows, boolean isLast) {}

    /**
     * The next keys to merge, from among those of rows written after a version. It needs no lock, so the
     * scan that it takes holds up no writer.
     */
    public Slice nextSlice(Transaction transaction, long writtenAfter) {
        List<Expression> keys = keys();
        Plan recent = Plans.filter(
                scan, Expressions.call("greater", HiddenColumn.WRITTEN.in(scan), Expressions.literal(writtenAfter)));
        Plan candidates = repeatedKeys(
                writtenAfter == 0 ? scan : withKeys(keys, Plans.project(recent, Maps.zip(columnsFor(keys), keys))),
                keys);
        if (ColumnMerges.canOverflow(table)
                || table.tableEngine().family() == TableEngine.Family.COLLAPSING
                || table.tableEngine().family() == TableEngine.Family.VERSIONED_COLLAPSING) {
            // These may keep several rows of a key, which must not come up again and again.
            candidates = new Plan.Aggregate(
                    dropped(withKeys(keys, candidates)),
                    Maps.zip(columnsFor(keys), keys),
                    Map.of(new Column("count", Types.INT64), AggregateCall.countRows()));
        }
        List<List<@Nullable Object>> slice = new ArrayList<>();
        long rows = 0;
        for (List<@Nullable Object> key :
                transaction.rows(new Plan.Limit(Plans.sort(candidates, candidates.columns()), KEYS_IN_A_SLICE, 0))) {
            if (rows < ROWS_IN_A_SLICE) {
                slice.add(key);
                rows += (Long) requireNonNull(key.get(keys.size()));
            }
        }
        return new Slice(
                Plans.constants(Plans.fields(candidates), slice),
                rows,
                slice.size() < KEYS_IN_A_SLICE && rows < ROWS_IN_A_SLICE);
    }

    public void mergeSlice(Write write, Slice slice) {
        merge(write, withKeys(keys(), slice.keys()));
    }

    /** Merges all the rows that meet a condition on their partition. */
    public void mergeAll(Write write, Expression partition) {
        if (!table.tableEngine().merges()) {
            return;
        }
        List<Expression> keys = keys();
        Plan rows = Plans.filter(scan, partition);
        merge(
                write,
                Plans.union(scan.columns(), List.of(withKeys(keys, repeatedKeys(rows, keys)), loneZeros(rows, keys))));
    }

    /** The only rows that a merge changes although no other has their key. */
    private Plan loneZeros(Plan rows, List<Expression> keys) {
        if (table.tableEngine().family() != TableEngine.Family.SUMMING) {
            return Plans.empty(scan.columns());
        }
        Plan repeated = repeatedKeys(rows, keys);
        Plan lone = Plans.matching(
                Plan.Join.Kind.ANTI, rows, keys, repeated, repeated.columns().subList(0, keys.size()));
        return dropped(lone);
    }

    private void merge(Write write, Plan rows) {
        new TableWriter(write, table, analyzer).replace(scan, rows, old -> {
            MergedRows.keep(write, table, scan, table.tableEngine().combines() ? old : dropped(old));
            return MergeRules.stored(analyzer, table, old);
        });
    }

    /** Returns those of the rows that a merge would fold into others or cancel. */
    private Plan dropped(Plan rows) {
        List<Column> identity = TableWriter.identity(scan);
        return Plans.matching(Plan.Join.Kind.ANTI, rows, identity, MergeRules.stored(analyzer, table, rows), identity);
    }

    /** Of the rows that are equal in the given columns, within a partition, keeps the first. */
    public void deduplicate(Write write, Expression partition, List<Expression> by) {
        Plan rows = Plans.filter(scan, partition);
        List<Column> identity = TableWriter.identity(scan);
        Plan kept = Plans.firstOfEach(
                rows,
                Lists.concat(by, new Partitions(analyzer, table, scan).key()),
                identity.stream().map(SortKey::ascending).toList());
        new TableWriter(write, table, analyzer)
                .remove(scan, Plans.matching(Plan.Join.Kind.ANTI, rows, identity, kept, identity));
    }

    private static Expression isDue(Expiry expiry) {
        return Expressions.or(List.of(expiry.rowsDue(), expiry.valuesDue()));
    }

    public boolean hasExpired(Transaction transaction) {
        Expiry expiry = new Expiry(analyzer, table, scan);
        return Stream.concat(
                        Stream.of(Plans.filter(scan, isDue(expiry))),
                        expiry.rollups().stream().map(rollup -> unfolded(rollup, Expressions.TRUE)))
                .anyMatch(due -> !transaction
                        .rows(new Plan.Limit(Plans.select(due, TableWriter.identity(scan)), 1, 0))
                        .isEmpty());
    }

    /** The expired rows of the groups that have several. */
    private Plan unfolded(Rollup rollup, Expression partition) {
        Plan expired = Plans.filter(scan, Expressions.and(List.of(partition, rollup.isDue())));
        Plan groups = repeatedKeys(expired, rollup.keys());
        return Plans.matching(
                Plan.Join.Kind.SEMI,
                expired,
                rollup.keys(),
                groups,
                groups.columns().subList(0, rollup.keys().size()));
    }

    /** Returns whether more rows may be due. */
    public boolean expireSlice(Write write) {
        return expire(write, Expressions.TRUE, ROWS_IN_A_SLICE) == ROWS_IN_A_SLICE;
    }

    public void expireAll(Write write, Expression partition) {
        expire(write, partition, Plan.Limit.ALL);
    }

    private long expire(Write write, Expression partition, long mostRows) {
        if (!Expiry.appliesTo(table)) {
            return 0;
        }
        Expiry expiry = new Expiry(analyzer, table, scan);
        Plan due = Plans.filter(scan, Expressions.and(List.of(partition, isDue(expiry))));
        Map<Column, Expression> outputs = Plans.identity(scan.columns());
        outputs.putAll(expiry.values());
        long rows = new TableWriter(write, table, analyzer).rewrite(scan, new Plan.Limit(due, mostRows, 0), old -> {
            if (table.expiresRows()) {
                new ExpiredRows(write, analyzer).keep(table, Plans.filter(old, expiry.rowsDue()));
            }
            return Plans.project(Plans.filter(old, Expressions.isNotTrue(expiry.rowsDue())), outputs);
        });
        // A group is folded whole, and only once the rows that are to be deleted have gone.
        if (rows < mostRows) {
            expiry.rollups().forEach(rollup -> fold(write, rollup, partition));
        }
        return rows;
    }

    /** The engine's merge comes first, or a row that has been replaced or cancelled would count. */
    private void fold(Write write, Rollup rollup, Expression partition) {
        if (table.tableEngine().merges()) {
            List<Expression> keys = keys();
            Plan due = Plans.project(unfolded(rollup, partition), Maps.zip(columnsFor(keys), keys));
            merge(write, withKeys(keys, repeatedKeys(withKeys(keys, due), keys)));
        }
        new TableWriter(write, table, analyzer).rewrite(scan, unfolded(rollup, partition), rollup::folded);
    }
}
