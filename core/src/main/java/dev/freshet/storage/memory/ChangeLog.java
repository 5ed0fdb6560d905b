package dev.freshet.storage.memory;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.collect.Lists;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.KeyTable;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.engine.memory.vector.StringCodes;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's recent changes, so that all who follow it in memory need not each ask DuckDB. A small change comes with its commit. Any other is
 * read from the table's history by the first who needs it.
 */
final class ChangeLog {
    private static final int MAX_ROWS = 1 << 17;
    private static final int MAX_ENTRIES = 4096;
    private static final long MAX_AGE_NANOS = Duration.ofMinutes(2).toNanos();
    private static final int OVERHEAD_BYTES = 200;

    /** The columns that an entry always has. The first three identify a row as one version wrote it, and the last is 0 while it lives. */
    static final List<String> HISTORY = Stream.of(
                    HiddenColumn.BLOCK_NUMBER, HiddenColumn.BLOCK_OFFSET, HiddenColumn.WRITTEN, HiddenColumn.REMOVED)
            .map(HiddenColumn::storedName)
            .toList();

    /** Every row that was written or removed after one version and up to another. */
    private record Entry(
            TableVersion from, TableVersion to, List<String> names, Batch rows, long bytes, long createdAt) {}

    /** The entries by the versions that they start from. */
    private final NavigableMap<Long, Entry> entries = new TreeMap<>();

    private long rows;
    private volatile long bytes;

    long bytes() {
        return bytes;
    }

    synchronized void clear() {
        entries.clear();
        rows = 0;
        bytes = 0;
    }

    void add(TableVersion from, TableVersion to, List<String> names, Batch changed) {
        add(entry(from, to, names, changed));
    }

    private static Entry entry(TableVersion from, TableVersion to, List<String> names, Batch changed) {
        Batch whole = changed.computed();
        long size = whole.columns().stream()
                .mapToLong(column -> OVERHEAD_BYTES
                        + (long) Long.BYTES * column.size()
                        + (column.codes() == null ? 0 : column.codes().bytes()))
                .sum();
        return new Entry(from, to, names, whole, size, System.nanoTime());
    }

    private synchronized void add(Entry entry) {
        List.copyOf(entries.subMap(entry.from.version(), entry.to.version()).values()).stream()
                .filter(covered ->
                        covered.to.version() <= entry.to.version() || covered.from.version() == entry.from.version())
                .forEach(this::remove);
        entries.put(entry.from.version(), entry);
        rows += entry.rows.size();
        bytes = bytes + entry.bytes;
        while (!entries.isEmpty()
                && (rows > MAX_ROWS
                        || entries.size() > MAX_ENTRIES
                        || entry.createdAt - entries.firstEntry().getValue().createdAt > MAX_AGE_NANOS)) {
            remove(entries.firstEntry().getValue());
        }
    }

    private synchronized void remove(Entry entry) {
        entries.remove(entry.from.version());
        rows -= entry.rows.size();
        bytes = bytes - entry.bytes;
    }

    private synchronized @Nullable Entry after(long version, List<String> names) {
        Map.Entry<Long, Entry> found = entries.floorEntry(version);
        return found != null
                        && found.getValue().to.version() > version
                        && found.getValue().names.containsAll(names)
                ? found.getValue()
                : null;
    }

    /**
     * The change from a version to the snapshot's, with the named columns.
     *
     * @param logged gives a scan of the columns to read if DuckDB must be asked, which include those
     */
    TableChange since(
            Snapshot snapshot, TableVersion from, TableVersion to, List<String> names, Supplier<Plan.Scan> logged) {
        List<String> wanted = Lists.concat(names, HISTORY);
        List<Batch> added = new ArrayList<>();
        List<Batch> removed = new ArrayList<>();
        for (TableVersion reached = from; reached.version() < to.version(); ) {
            Entry entry = after(reached.version(), wanted);
            if (entry == null) {
                entry = fetch(snapshot, logged.get(), reached, to);
                add(entry);
            }
            Batch changed =
                    entry.rows.select(wanted.stream().map(entry.names::indexOf).toList());
            long end = Math.min(entry.to.version(), to.version());
            added.add(between(changed, wanted.size() - 2, reached.version(), end));
            removed.add(between(changed, wanted.size() - 1, reached.version(), end));
            reached = entry.to;
        }
        Batch come = Batch.concat(added, wanted.size());
        Batch gone = Batch.concat(removed, wanted.size());
        // The counters prove that no row was missed or taken twice.
        if (come.size() != to.added() - from.added() || gone.size() != to.removed() - from.removed()) {
            clear();
            throw new Declined("a table's history is not whole");
        }
        return net(wanted, come, gone, from.version());
    }

    private static Batch between(Batch changed, int column, long after, long upTo) {
        return changed.where(changed.column(column).map(version -> version > after && version <= upTo ? 1 : 0));
    }

    /** A row that came and went between the two versions is no change. */
    private static TableChange net(List<String> names, Batch added, Batch removed, long from) {
        int written = names.size() - 2;
        LongVector isPassing = removed.column(written).map(version -> version > from ? 1 : 0);
        Batch passing = removed.take(isPassing.rowsWhere(true));
        if (passing.size() == 0) {
            return new TableChange(names, added, removed);
        }
        List<Integer> identity = List.of(written - 2, written - 1, written);
        KeyTable gone = new KeyTable(identity.size());
        gone.add(passing.select(identity));
        int[] found = gone.find(added.select(identity));
        int[] staying = IntStream.range(0, found.length)
                .filter(row -> found[row] == KeyTable.ABSENT)
                .toArray();
        if (staying.length != added.size() - passing.size()) {
            throw new Declined("a table's history is not whole");
        }
        return new TableChange(names, added.take(staying), removed.take(isPassing.rowsWhere(false)));
    }

    private static Entry fetch(Snapshot snapshot, Plan.Scan live, TableVersion from, TableVersion to) {
        if (to.removed() > from.removed() && from.version() < to.historyFrom()) {
            throw new Declined("a table's history no longer reaches back to what memory has");
        }
        Expression start = Expressions.literal(from.version());
        Column removedBy = HiddenColumn.REMOVED.column();
        Plan.Scan side = live.from(TableDefinition.removedName(live.table())).with(removedBy, removedBy.name());
        Plan written = Plans.extend(
                Plans.filter(live, Expressions.call("greater", HiddenColumn.WRITTEN.in(live), start)),
                Map.of(removedBy, Expressions.literal(0)));
        Plan changed = Plans.union(
                side.columns(),
                List.of(
                        to.added() > from.added() ? written : Plans.empty(side.columns()),
                        to.removed() > from.removed()
                                ? Plans.filter(side, Expressions.call("greater", removedBy, start))
                                : Plans.empty(side.columns())));
        List<Batch> parts = new ArrayList<>();
        MemoryBudget budget = snapshot.store().part(MemoryBudget.class);
        long[] bytes = {0};
        snapshot.transaction().scan(changed, part -> {
            bytes[0] += part.stringBytes();
            if (bytes[0] > StringCodes.MAX_BATCH_BYTES && !budget.makeRoom(bytes[0])) {
                throw MemoryBudget.full();
            }
            parts.add(part);
        });
        return entry(
                from,
                to,
                List.copyOf(side.stored().values()),
                Batch.concat(parts, side.columns().size()));
    }
}
