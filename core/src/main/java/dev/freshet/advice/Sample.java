package dev.freshet.advice;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Some of a source's rows, as hashes of the values that views might group by. It estimates how many groups any of those would make. */
final class Sample {
    private static final int ROWS = 100_000;

    /** Joins and arrays can multiply the rows. */
    private static final int MAX_ROWS = 5 * ROWS;

    private static final int MIN_GROUPS = 30;
    private static final long SHARES = 1 << 30;

    private final double share;
    private final Map<String, int[]> values = new HashMap<>();
    private final Map<String, BitSet> passing = new HashMap<>();
    private final Map<List<Set<String>>, Double> known = new HashMap<>();
    private int size;

    private Sample(double share) {
        this.share = share;
    }

    /** Samples what the demands use, which have one source. An expression that fails on some row is left out. */
    static Sample of(Source source, List<Demand> demands, Study study) {
        Set<String> conditions = new TreeSet<>();
        Set<String> terms = new TreeSet<>(Set.of("1"));
        for (Demand demand : demands) {
            conditions.addAll(demand.filters().keySet());
            demand.filters().values().forEach(keys -> keys.forEach(key -> terms.add(key.sql())));
            demand.keys().forEach(key -> terms.add(key.sql()));
            for (Measure measure : demand.measures()) {
                terms.addAll(measure.distinct());
                Stream.ofNullable(measure.filter()).forEach(conditions::add);
            }
        }
        terms.addAll(conditions);
        Function<List<String>, Optional<Sample>> load =
                some -> study.apart(own -> load(source, some, conditions, study, own.transaction()));
        return load.apply(List.copyOf(terms))
                .or(() -> load.apply(terms.stream()
                        .filter(term -> load.apply(List.of(term)).isPresent())
                        .toList()))
                .orElseGet(() -> new Sample(1));
    }

    private static Sample load(
            Source source, List<String> terms, Set<String> conditions, Study study, Transaction transaction) {
        Sample sample = new Sample(Math.min(1, (double) ROWS / (double) study.rows(source.table())));
        Plan rows = sample.narrowed(study.plan(source.select(terms, List.of(), List.of())), source.table());
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (int i = 0; i < terms.size(); i++) {
            Column value = rows.columns().get(i);
            // The hash of a condition is 0 just where a row fails it.
            outputs.put(
                    new Column("hash", Types.INT64),
                    conditions.contains(terms.get(i))
                            ? Expressions.primitive(
                                    "passes",
                                    Term.cast(Types.INT64, "CASE WHEN ?1 THEN 1 + hash($1) % 2147483646 ELSE 0 END"),
                                    value)
                            : Expressions.primitive("hash", Term.cast(Types.INT64, "hash($1) % 2147483647"), value));
        }
        int[][] hashes = new int[terms.size()][ROWS / 16];
        transaction.query(new Plan.Limit(Plans.project(rows, outputs), MAX_ROWS, 0), block -> {
            for (int i = 0; i < hashes.length; i++) {
                if (hashes[i].length < sample.size + block.size()) {
                    hashes[i] = Arrays.copyOf(hashes[i], 3 * (sample.size + block.size()) / 2);
                }
                for (int row = 0; row < block.size(); row++) {
                    hashes[i][sample.size + row] = ((Long) requireNonNull(block.get(row, i))).intValue();
                }
            }
            sample.size += block.size();
        });
        for (int i = 0; i < hashes.length && sample.size < MAX_ROWS; i++) {
            int[] column = hashes[i];
            sample.values.put(terms.get(i), column);
            if (conditions.contains(terms.get(i))) {
                BitSet bits = new BitSet();
                IntStream.range(0, sample.size).filter(row -> column[row] != 0).forEach(bits::set);
                sample.passing.put(terms.get(i), bits);
            }
        }
        return sample;
    }

    /** Picks rows of the table by their identities, so that equal tables give equal advice. Other tables are joined whole. */
    private Plan narrowed(Plan plan, TableDefinition table) {
        AtomicBoolean isFirst = new AtomicBoolean(true);
        return Plans.replaceScans(plan, scan -> {
            if (share == 1 || scan.tableId() != table.id() || !isFirst.getAndSet(false)) {
                return scan;
            }
            Column block = HiddenColumn.BLOCK_NUMBER.column();
            Column offset = HiddenColumn.BLOCK_OFFSET.column();
            Expression isPicked = Expressions.primitive(
                    "sample",
                    Term.condition("hash($1, $2) % $3::UBIGINT < $4::UBIGINT"),
                    block,
                    offset,
                    Expressions.literal(SHARES),
                    Expressions.literal(Math.round(share * (double) SHARES)));
            Plan.Scan identified = scan.with(block, HiddenColumn.BLOCK_NUMBER.storedName())
                    .with(offset, HiddenColumn.BLOCK_OFFSET.storedName());
            return Plans.select(Plans.filter(identified, isPicked), scan.columns());
        });
    }

    /** The source's rows that pass the conditions. */
    double rows(Set<String> conditions) {
        return passing.keySet().containsAll(conditions)
                ? rowsPassing(conditions).cardinality() / share
                : Double.POSITIVE_INFINITY;
    }

    private BitSet rowsPassing(Set<String> conditions) {
        BitSet rows = new BitSet();
        rows.set(0, size);
        conditions.forEach(condition -> rows.and(requireNonNull(passing.get(condition))));
        return rows;
    }

    /** The groups that those rows make. It is infinite if the sample lacks one of the expressions. */
    double groups(Set<String> keys, Set<String> conditions) {
        return !values.isEmpty()
                        && values.keySet().containsAll(keys)
                        && passing.keySet().containsAll(conditions)
                ? known.computeIfAbsent(List.of(keys, conditions), unused -> count(keys, conditions))
                : Double.POSITIVE_INFINITY;
    }

    private double count(Set<String> keys, Set<String> conditions) {
        int[] rows = rowsPassing(conditions).stream().toArray();
        long[] groups = new long[rows.length];
        for (String key : keys) {
            int[] hashes = requireNonNull(values.get(key));
            for (int i = 0; i < rows.length; i++) {
                groups[i] = Long.rotateLeft((groups[i] + hashes[rows[i]]) * 0x9E3779B97F4A7C15L, 29);
            }
        }
        // The groups that were seen from once to four times, and more often.
        double[] seen = new double[5];
        for (int times : frequencies(groups)) {
            if (times > 0) {
                seen[Math.min(times, seen.length) - 1]++;
            }
        }
        return Math.max(1, Math.min(rows.length / share, Arrays.stream(seen).sum() + unseen(seen)));
    }

    /** Chao and Lin's estimate of the groups that a sample without replacement has missed, with Chiu's term for groups of unequal sizes. */
    private double unseen(double[] seen) {
        double once = seen[0];
        double twice = seen[1];
        if (once == 0 || share == 1) {
            return 0;
        }
        // Among a few groups, that term is mostly noise.
        double ratio = seen[3] < MIN_GROUPS ? 0 : seen[2] / seen[3];
        return once * once / (2 * twice + once * share / (1 - share))
                + (1 - share) * ratio / 4 * Math.max(0, once - twice * ratio / 2);
    }

    /** How often each value occurs, in the slots of a hash table. */
    private static int[] frequencies(long[] hashes) {
        int mask = 4 * Integer.highestOneBit(hashes.length + 1) - 1;
        long[] slots = new long[mask + 1];
        int[] counts = new int[mask + 1];
        for (long hash : hashes) {
            int slot = (int) hash & mask;
            while (counts[slot] > 0 && slots[slot] != hash) {
                slot = (slot + 1) & mask;
            }
            slots[slot] = hash;
            counts[slot]++;
        }
        return counts;
    }
}
