package dev.freshet.iceberg.kind;

import dev.freshet.access.AllowedHosts;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.connector.Host;
import dev.freshet.connector.loader.Connectors;
import dev.freshet.iceberg.ApacheIceberg;
import dev.freshet.iceberg.client.IcebergAddress;
import dev.freshet.iceberg.client.IcebergClient;
import dev.freshet.iceberg.client.IcebergConnector;
import dev.freshet.iceberg.client.IcebergSnapshot;
import dev.freshet.iceberg.client.IcebergTable;
import dev.freshet.storage.commit.Store;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the database's Iceberg tables. Each snapshot that is seen gets a {@link TableVersion}, so that views treat such a
 * table as any other. A version is stored with the first commit that relies on it.
 */
final class IcebergVersions {
    record Seen(IcebergTable iceberg, TableVersion version) {}

    /** The looks at one table, which take turns so that its versions only go forward. */
    private static final class Line {
        final AtomicLong started = new AtomicLong();
        long finished;

        @Nullable
        Seen seen;
    }

    private final Host host;
    private final Map<Long, Line> lines = new ConcurrentHashMap<>();
    private volatile @Nullable IcebergClient client;

    IcebergVersions(Host host) {
        this.host = host;
        host.store().listeners().onRestore(lines::clear);
        host.store().listeners().onClose(() -> Optional.ofNullable(client).ifPresent(IcebergClient::close));
    }

    synchronized IcebergClient client() {
        if (client == null) {
            Store store = host.store();
            client = Connectors.within(IcebergConnector.class, new ApacheIceberg())
                    .connect(
                            host.files()::resolve,
                            store.scratchFolder(),
                            store.disk()::spareBytes,
                            store.part(AllowedHosts.class));
            // Copies of files give way to rows.
            store.listeners().onDiskShort(client::freeDisk);
        }
        return client;
    }

    /** The table with all that was committed to it before this call. */
    Seen look(TableDefinition table, State state) {
        Line line = lines.computeIfAbsent(table.id(), id -> new Line());
        long before = line.started.get();
        synchronized (line) {
            Seen last = line.seen;
            // A look that began while this one waited serves both.
            if (last == null || line.finished <= before) {
                long number = line.started.incrementAndGet();
                IcebergTable iceberg = client().open(IcebergAddress.of(table));
                last = new Seen(iceberg, advance(last == null ? state.version(table.id()) : last.version, iceberg));
                line.finished = number;
            }
            line.seen = new Seen(last.iceberg, cut(last.version, last.iceberg, state, table.id()));
            return line.seen;
        }
    }

    private static TableVersion advance(TableVersion last, IcebergTable iceberg) {
        List<IcebergSnapshot> ancestors = iceberg.ancestors();
        IcebergSnapshot head = ancestors.isEmpty() ? null : ancestors.get(0);
        long snapshot = head == null ? IcebergSnapshot.NONE : head.id();
        boolean isRewritten =
                ancestors.stream().anyMatch(each -> each.id() == last.snapshot() && each.content() != last.content());
        if (snapshot == last.snapshot() && !isRewritten) {
            return last;
        }
        int count = isRewritten
                ? 0
                : ancestors.stream().map(IcebergSnapshot::parent).toList().indexOf(last.snapshot()) + 1;
        long rows = head == null ? 0 : Math.max(0, head.count("total-records") - head.count("total-position-deletes"));
        long added = count == 0 ? Math.max(1, rows) : 0;
        long removed = count == 0 ? last.rows() : 0;
        for (IcebergSnapshot each : ancestors.subList(0, count)) {
            if (each.isAppend()) {
                added += Math.max(1, each.count("added-records"));
            } else if (!each.isRewrite()) {
                added += each.count("added-records");
                removed += Math.max(
                        1,
                        each.count("deleted-records")
                                + each.count("added-position-deletes")
                                + each.count("added-equality-deletes"));
            }
        }
        long version = added + removed == 0 ? last.version() : last.version() + 1;
        return new TableVersion(
                version,
                rows,
                last.added() + added,
                last.removed() + removed,
                count == 0 ? version : last.historyFrom(),
                head == null || added + removed == 0
                        ? last.changedAt()
                        : head.committedAt().toEpochMilli(),
                0,
                snapshot,
                head == null ? 0 : head.content(),
                last.placesFrom());
    }

    /** Moves the history's start past the checkpoints whose snapshots have expired. */
    private static TableVersion cut(TableVersion now, IcebergTable iceberg, State state, long tableId) {
        List<TableVersion> behind = state.checkpoints().values().stream()
                .flatMap(checkpoint -> Stream.ofNullable(checkpoint.sources().get(tableId)))
                .filter(seen -> seen.version() >= now.historyFrom() && seen.version() < now.version())
                .toList();
        return now.forgetting(pastExpired(behind, iceberg, false), 0)
                .forgettingPlaces(pastExpired(behind, iceberg, true));
    }

    private static long pastExpired(List<TableVersion> versions, IcebergTable iceberg, boolean byIdentity) {
        return versions.stream()
                .filter(seen -> !iceberg.reaches(seen.snapshot(), byIdentity))
                .mapToLong(seen -> seen.version() + 1)
                .max()
                .orElse(0);
    }

    /** The state with what was seen, unless the table is gone or a later look is there already. */
    static State apply(State state, long tableId, Seen seen, List<ColumnDefinition> columns) {
        if (!(state.schema().find(tableId).orElse(null) instanceof TableDefinition table)
                || state.version(tableId).version() > seen.version.version()) {
            return state;
        }
        State versioned =
                state.version(tableId).equals(seen.version) ? state : state.withVersion(tableId, seen.version);
        return shape(table.columns()).equals(shape(columns)) ? versioned : versioned.with(table.withColumns(columns));
    }

    private static List<List<Object>> shape(List<ColumnDefinition> columns) {
        return columns.stream()
                .map(column -> List.<Object>of(column.id(), column.name(), column.type()))
                .toList();
    }

    void retain(Schema schema) {
        lines.keySet()
                .removeIf(id ->
                        schema.find(id).isEmpty() && schema.detached().stream().noneMatch(each -> each.id() == id));
    }
}
