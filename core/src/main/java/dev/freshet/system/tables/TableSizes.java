package dev.freshet.system.tables;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.function.Accumulator;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the bytes of tables. All share one compressed file, so the width of each column is measured on a sample, and a table's
 * size on disk is its share of that file.
 */
final class TableSizes {
    private static final int SAMPLED_ROWS = 4096;

    /** A sample holds until the columns change, or the rows have doubled or halved. */
    private record Sample(List<ColumnDefinition> columns, long magnitude, Map<String, Double> widths) {}

    private final Map<Long, Sample> samples = new ConcurrentHashMap<>();

    /** The sizes as one snapshot has them. */
    final class Measure {
        private final Snapshot snapshot;
        private final double compression;

        private Measure(Snapshot snapshot) {
            this.snapshot = snapshot;
            double plain = snapshot.schema().tables().stream()
                    .mapToDouble(table -> rowBytes(table) * rows(table))
                    .sum();
            compression = Math.min(1, (double) snapshot.store().disk().usedBytes() / Math.max(1, plain));
        }

        long rows(TableDefinition table) {
            return table.isExternal() ? 0 : snapshot.state().version(table.id()).rows();
        }

        double rowBytes(TableDefinition table) {
            Map<String, Double> widths = widths(table);
            return table.columns().stream()
                    .mapToDouble(column -> widths.getOrDefault(column.storedName(), 0.0))
                    .sum();
        }

        long columnBytes(TableDefinition table, ColumnDefinition column) {
            return Math.round(widths(table).getOrDefault(column.storedName(), 0.0) * rows(table));
        }

        /** Bytes on disk for each byte of values. */
        double compression() {
            return compression;
        }

        BigInteger onDisk(double plainBytes) {
            return BigInteger.valueOf((long) Math.ceil(plainBytes * compression));
        }

        private Map<String, Double> widths(TableDefinition table) {
            if (rows(table) == 0) {
                return Map.of();
            }
            long magnitude = Long.highestOneBit(rows(table));
            Sample known = samples.get(table.id());
            if (known == null
                    || known.magnitude() != magnitude
                    || !known.columns().equals(table.columns())) {
                known = new Sample(table.columns(), magnitude, sample(table.scan()));
                samples.put(table.id(), known);
            }
            return known.widths();
        }

        private Map<String, Double> sample(Plan.Scan scan) {
            Map<Column, AggregateCall> sums = new LinkedHashMap<>();
            Column count = new Column("count", Types.INT64);
            for (Column column : scan.columns()) {
                AggregateCall sum = AggregateCall.of(Accumulator::sum, Expressions.call("byteSize", column));
                sums.put(new Column(requireNonNull(scan.stored().get(column)), sum.type()), sum);
            }
            sums.put(count, AggregateCall.countRows());
            Plan totals = new Plan.Aggregate(new Plan.Limit(scan, SAMPLED_ROWS, 0), Map.of(), sums);
            List<@Nullable Object> row = snapshot.transaction().rows(totals).get(0);
            double rows = Math.max(1, (Long) requireNonNull(row.get(row.size() - 1)));
            Map<String, Double> widths = new HashMap<>();
            for (int i = 0; i < row.size() - 1; i++) {
                widths.put(
                        totals.columns().get(i).name(),
                        row.get(i) instanceof Number sum ? sum.doubleValue() / rows : 0.0);
            }
            return widths;
        }
    }

    Measure measure(Snapshot snapshot) {
        samples.keySet().removeIf(id -> snapshot.schema().find(id).isEmpty());
        return new Measure(snapshot);
    }
}
