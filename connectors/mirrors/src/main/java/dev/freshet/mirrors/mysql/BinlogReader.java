package dev.freshet.mirrors.mysql;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.QueryEventData;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import dev.freshet.connector.source.LogEvent;
import dev.freshet.connector.source.LogPosition;
import dev.freshet.connector.source.LogReader;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the binary log's events into a mirror's. A transaction counts as begun with its first change, so any place before that can be stored. */
final class BinlogReader implements LogReader {
    private final LogPosition first;
    private final Map<String, MySqlTable> tables = new HashMap<>();
    private final Map<String, Long> starts = new HashMap<>();

    /** The names of those tables and of their parents, each with its database. */
    private final Set<List<String>> wanted = new HashSet<>();

    private final Deque<LogEvent> ready = new ArrayDeque<>();

    /** The tables that the open transaction has changed. */
    private final Set<String> touched = new HashSet<>();

    /** For each table, the types that the log last announced for its columns. */
    private final Map<String, String> layouts = new HashMap<>();

    private final Predicate<MySqlTable> isAsDescribed;
    private @Nullable BinlogConnection connection;
    private String file;
    private String origin;
    private long reached;
    private boolean isInTransaction;
    private long transactionStart;

    BinlogReader(LogPosition first, String file, Map<MySqlTable, Long> followed, Predicate<MySqlTable> isAsDescribed) {
        this.isAsDescribed = isAsDescribed;
        this.first = first;
        this.file = file;
        origin = first.origin();
        reached = first.offset();
        followed.forEach((table, start) -> {
            tables.put(table.table().name(), table);
            starts.put(table.table().name(), start);
            wanted.add(List.of(table.database(), table.table().name()));
            table.parents().forEach(parent -> wanted.add(List.of(parent.database(), parent.table())));
        });
    }

    /** Any thread may ask. */
    boolean wants(TableMapEventData table) {
        return wanted.contains(List.of(table.getDatabase(), table.getTable()));
    }

    LogReader on(BinlogConnection given) {
        connection = given;
        given.start(file, BinlogFile.place(first.offset()));
        return this;
    }

    @Override
    public @Nullable LogEvent next() {
        while (ready.isEmpty()) {
            Event event = requireNonNull(connection).poll();
            if (event == null) {
                return null;
            }
            read(event, event.getHeader());
        }
        return ready.remove();
    }

    private void read(Event event, EventHeaderV4 header) {
        EventType type = header.getEventType();
        Object data = event.getData();
        long start = reached;
        if (data instanceof RotateEventData rotation) {
            file = rotation.getBinlogFilename();
            long next = BinlogFile.offset(file, rotation.getBinlogPosition());
            // The log goes back only if it was reset.
            if (next < reached) {
                ready.add(new LogEvent.Lost());
            }
            reached = next;
            return;
        } else if (type == EventType.HEARTBEAT) {
            return;
        } else if (header.getNextPosition() > 0) {
            // A place has 32 bits in an event, and a long transaction can take a file beyond them.
            long advance = (header.getNextPosition() - reached) & 0xFFFF_FFFFL;
            reached += type == EventType.FORMAT_DESCRIPTION && advance > header.getEventLength() ? 0 : advance;
        }
        if (type == EventType.FORMAT_DESCRIPTION) {
            identify(header, start);
        } else if (type == EventType.TABLE_MAP) {
            begin(start);
        } else if (data instanceof RowsDecoder.Rows rows) {
            cascade(rows, type);
            change(rows, type);
        } else if (type == EventType.XID) {
            end(header);
        } else if (data instanceof QueryEventData query) {
            statement(new LoggedStatement(query.getDatabase(), query.getSql()), header, start);
        } else if (type == EventType.XA_PREPARE || type == EventType.INCIDENT || type == EventType.EXECUTE_LOAD_QUERY) {
            // The rows of a prepared transaction are logged before it is known whether they count.
            begin(start);
            unlogged(table -> type != EventType.XA_PREPARE
                    || touched.contains(table.table().name()));
            if (type == EventType.XA_PREPARE || touched.isEmpty()) {
                end(header);
            }
        } else if (!isInTransaction && header.getNextPosition() > 0) {
            ready.add(new LogEvent.Progress(new LogPosition(reached, origin)));
        }
    }

    /** A file starts with the time of its making, which tells it from one of the same name in a log that was reset. */
    private void identify(EventHeaderV4 header, long start) {
        origin = header.getServerId() + " " + header.getTimestamp();
        isInTransaction = false;
        boolean isOther = start == first.offset()
                && !first.origin().isEmpty()
                && !first.origin().equals(origin);
        ready.add(isOther ? new LogEvent.Lost() : new LogEvent.Progress(new LogPosition(reached, origin)));
    }

    private void begin(long start) {
        if (!isInTransaction) {
            isInTransaction = true;
            transactionStart = start;
            touched.clear();
            ready.add(new LogEvent.Begin(start));
        }
    }

    private void end(EventHeaderV4 header) {
        isInTransaction = false;
        ready.add(new LogEvent.Commit(new LogPosition(reached, origin), Instant.ofEpochMilli(header.getTimestamp())));
    }

    private void statement(LoggedStatement statement, EventHeaderV4 header, long start) {
        boolean standsAlone = !isInTransaction;
        boolean rollsBack = statement.sql().startsWith("ROLLBACK");
        begin(start);
        if (rollsBack) {
            unlogged(table -> touched.contains(table.table().name()));
        } else if (!statement.sql().equals("COMMIT")) {
            unlogged(table ->
                    statement.mayChange(table.database(), table.table().name())
                            || table.parents().stream()
                                    .anyMatch(parent -> statement.mayChange(parent.database(), parent.table())));
        }
        if (standsAlone || statement.sql().equals("COMMIT") || statement.sql().equals("ROLLBACK")) {
            end(header);
        }
    }

    /** A change that a table's copy has already is passed over. */
    private boolean counts(MySqlTable table) {
        return transactionStart >= requireNonNull(starts.get(table.table().name()));
    }

    private void unlogged(Predicate<MySqlTable> test) {
        Set<String> names = tables.values().stream()
                .filter(this::counts)
                .filter(test)
                .map(table -> table.table().name())
                .collect(Collectors.toSet());
        if (!names.isEmpty()) {
            ready.add(new LogEvent.Unlogged(names));
        }
    }

    private void cascade(RowsDecoder.Rows rows, EventType type) {
        if (!EventType.isWrite(type)) {
            unlogged(table -> table.parents().stream()
                    .anyMatch(parent -> parent.database().equals(rows.table().getDatabase())
                            && parent.table().equals(rows.table().getTable())
                            && (EventType.isDelete(type) ? parent.onDelete() : changesAny(rows, parent.onUpdateOf()))));
        }
    }

    private static boolean changesAny(RowsDecoder.Rows update, List<Integer> columns) {
        List<@Nullable Serializable[]> rows = update.rows();
        return columns.stream()
                .anyMatch(column -> !update.areWhole()
                        || IntStream.range(0, rows.size() / 2)
                                .anyMatch(i -> column >= rows.get(2 * i).length
                                        || !Objects.deepEquals(rows.get(2 * i)[column], rows.get(2 * i + 1)[column])));
    }

    private void change(RowsDecoder.Rows event, EventType type) {
        MySqlTable table = tables.get(event.table().getTable());
        if (table == null || !table.database().equals(event.table().getDatabase()) || !counts(table)) {
            return;
        }
        String name = table.table().name();
        touched.add(name);
        if (!event.areWhole()
                || !keepsDefinition(table, event.table())
                || event.table().getColumnTypes().length
                        <= table.columns().get(table.columns().size() - 1).place()) {
            ready.add(new LogEvent.Unlogged(Set.of(name)));
            return;
        }
        for (Iterator<@Nullable Serializable[]> rows = event.rows().iterator(); rows.hasNext(); ) {
            ready.add(new LogEvent.Change(
                    name,
                    EventType.isWrite(type),
                    EventType.isWrite(type) ? null : table.row(rows.next(), true),
                    EventType.isDelete(type) ? null : table.row(rows.next(), false)));
        }
    }

    /** A session can keep its ALTER TABLE out of the log. So the catalog is asked whenever the log announces other columns than before. */
    private boolean keepsDefinition(MySqlTable table, TableMapEventData announced) {
        String layout = Arrays.toString(announced.getColumnTypes()) + Arrays.toString(announced.getColumnMetadata());
        return layout.equals(layouts.put(table.table().name(), layout)) || isAsDescribed.test(table);
    }

    /** The events tell of each change of a definition. */
    @Override
    public Set<String> outdatedTables() {
        return Set.of();
    }

    @Override
    public void confirm(long offset) {}

    @Override
    public void close() {
        requireNonNull(connection).close();
    }
}
