package dev.freshet.mirrors.mysql;

import static dev.freshet.error.ErrorCode.ABORTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.mirror.SourceAddress;
import dev.freshet.connector.source.KeyRange;
import dev.freshet.connector.source.LogPosition;
import dev.freshet.connector.source.LogReader;
import dev.freshet.connector.source.Source;
import dev.freshet.connector.source.SourceSnapshot;
import dev.freshet.connector.source.SourceTable;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.mirrors.Closer;
import dev.freshet.mirrors.Faults;
import dev.freshet.mirrors.Link;
import java.math.BigInteger;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A database in MySQL or MariaDB. A mirror creates nothing there, and the server keeps its log for a time of its own choosing. */
final class MySqlSource implements Source {
    /** The value that each of these variables must have, where the server knows it. */
    private static final Map<String, String> VARIABLES = Map.of(
            "binlog_format", "ROW",
            "binlog_row_image", "FULL",
            "binlog_row_value_options", "",
            "binlog_transaction_compression", "OFF",
            "log_bin_compress", "OFF");

    private final SourceAddress address;
    private final Settings settings;
    private final boolean isMirror;
    private final Closer closer = new Closer();
    private final Link link;
    private final Map<SourceTable, MySqlTable> described = new HashMap<>();

    MySqlSource(SourceAddress address, Settings settings, String label) {
        this.address = address;
        this.settings = settings;
        isMirror = !label.isEmpty();
        link = newLink();
    }

    private Link newLink() {
        return closer.link(address, new MySqlConnector(address, settings));
    }

    @Override
    public List<String> tables() {
        return link.column(
                "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_TYPE NOT IN ('VIEW', 'SEQUENCE')",
                address.database());
    }

    @Override
    public Map<String, SourceTable> describe(Collection<String> tables) {
        return describe(link, tables);
    }

    private Map<String, SourceTable> describe(Link on, Collection<String> tables) {
        // The log names the database as the server spells it, which may be in another case.
        String database = on.column("SELECT DATABASE()").get(0);
        Map<String, SourceTable> found = new HashMap<>();
        for (String name : tables) {
            MySqlTable.describe(on, database, name, settings, isMirror).ifPresent(table -> {
                described.put(table.table(), table);
                found.put(name, table.table());
            });
        }
        return found;
    }

    private MySqlTable table(SourceTable table) {
        return requireNonNull(described.get(table));
    }

    private static Map<String, String> pairs(Link on, String show) {
        return on.rows(show).stream()
                .collect(Collectors.toMap(row -> row.get(0).toLowerCase(Locale.ROOT), row -> row.get(1)));
    }

    private Faults faultsOfServer() {
        Map<String, String> variables = pairs(
                link, "SHOW GLOBAL VARIABLES WHERE Variable_name LIKE '%bin%' OR Variable_name LIKE 'log%updates'");
        Faults faults = new Faults();
        faults.addIf(
                !"ON".equals(variables.get("log_bin")),
                "There is no binary log",
                "add log_bin to the server's option file, then restart it");
        new TreeMap<>(VARIABLES)
                .forEach((name, wanted) -> faults.addIf(
                        !variables.getOrDefault(name, wanted).equals(wanted),
                        name + " is " + variables.get(name),
                        "SET GLOBAL %s = '%s'; and the same in the option file".formatted(name, wanted)));
        String passesOn = variables.containsKey("log_replica_updates") ? "log_replica_updates" : "log_slave_updates";
        faults.addIf(
                "OFF".equals(variables.get(passesOn)) && isReplica(),
                "The server is a replica, and does not log the changes that it takes over",
                "add " + passesOn + " to the server's option file, then restart it");
        return faults;
    }

    /** MariaDB would ask for a further privilege to show the status of its replication, but it has a count. */
    private boolean isReplica() {
        String running = pairs(link, "SHOW GLOBAL STATUS LIKE 'Slaves_running'").get("slaves_running");
        return running == null ? !link.rows("SHOW REPLICA STATUS").isEmpty() : !running.equals("0");
    }

    @Override
    public void requireReady(Collection<String> tables) {
        Faults faults = faultsOfServer();
        String grants =
                String.join("\n", link.column("SHOW GRANTS")).replaceAll("(?m)^(?!GRANT .* ON \\*\\.\\* TO ).*$", "");
        String user = link.column("SELECT CURRENT_USER()").get(0).replaceFirst("(.*)@(.*)", "'$1'@'$2'");
        Map<String, String> needed = new TreeMap<>(Map.of(
                "REPLICATION SLAVE",
                "REPLICATION (SLAVE|REPLICA)[, ]",
                "REPLICATION CLIENT",
                "REPLICATION CLIENT|BINLOG MONITOR"));
        if (snapshotPlace(link).isEmpty()) {
            needed.put("RELOAD", "RELOAD");
        }
        needed.forEach((privilege, spellings) -> faults.addIf(
                !Pattern.compile("ALL PRIVILEGES|" + spellings).matcher(grants).find(),
                "The user lacks a privilege",
                "GRANT %s ON *.* TO %s;".formatted(privilege, user)));
        for (String table : tables) {
            String name = MySqlColumn.quoted(address.database()) + "." + MySqlColumn.quoted(table);
            faults.addIf(
                    !succeeds("SELECT * FROM " + name + " LIMIT 0"),
                    "The user may not read " + name,
                    "GRANT SELECT ON %s TO %s;".formatted(name, user));
        }
        faults.requireNone(address);
        requireLogged();
    }

    private boolean succeeds(String query) {
        try {
            link.rows(query);
            return true;
        } catch (QueryException denied) {
            return false;
        }
    }

    /** A filter on the log would leave the mirror standing still without a sign. */
    private void requireLogged() {
        List<String> status = status(link);
        Faults faults = new Faults();
        faults.addIf(
                (!status.get(2).isEmpty()
                                && !List.of(status.get(2).split(",", -1)).contains(address.database()))
                        || List.of(status.get(3).split(",", -1)).contains(address.database()),
                "The binary log leaves the database out",
                "change binlog_do_db or binlog_ignore_db in the server's option file, then restart it");
        faults.requireNone(address);
    }

    @Override
    public void read(SourceTable table, Consumer<@Nullable Object[]> rows) {
        table(table).copy(link, KeyRange.ALL, rows);
    }

    /** The log has all tables anyway, as long as the server's settings stay right. */
    @Override
    public void publish(Collection<String> tables) {
        faultsOfServer().requireNone(address);
        requireLogged();
    }

    private List<BinlogFile> files() {
        return link.rows("SHOW BINARY LOGS").stream()
                .map(row -> new BinlogFile(row.get(0), Long.parseLong(row.get(1))))
                .toList();
    }

    @Override
    public boolean hasLogFrom(LogPosition position) {
        return files().stream().anyMatch(file -> file.has(position.offset()));
    }

    @Override
    public LogPosition restartLog() {
        return new LogPosition(endOfLog(), "");
    }

    /** MySQL 8.2 renamed the statement, and 8.4 dropped the old name. */
    private static List<String> status(Link on) {
        boolean hasNewName = on.column("SELECT VERSION()").get(0).matches("(?!.*MariaDB)(8\\.[2-9]|9|\\d\\d)\\..*");
        return on.rows(hasNewName ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS")
                .get(0);
    }

    private static long endOfLog(Link on) {
        List<String> status = status(on);
        return BinlogFile.offset(status.get(0), Long.parseLong(status.get(1)));
    }

    @Override
    public long endOfLog() {
        return endOfLog(link);
    }

    /** MariaDB tells the place of a snapshot. */
    private static Map<String, String> snapshotPlace(Link on) {
        return pairs(on, "SHOW STATUS LIKE 'binlog\\_snapshot\\_%'");
    }

    /** On MySQL, writes must stand still for the moment in which the snapshot and its place are taken. */
    @Override
    public SourceSnapshot snapshot() {
        Link own = newLink();
        boolean locks = snapshotPlace(own).isEmpty();
        own.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        if (locks) {
            own.execute("FLUSH TABLES WITH READ LOCK");
        }
        own.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        Map<String, String> place = snapshotPlace(own);
        long offset = locks
                ? endOfLog(own)
                : BinlogFile.offset(
                        requireNonNull(place.get("binlog_snapshot_file")),
                        Long.parseLong(requireNonNull(place.get("binlog_snapshot_position"))));
        if (locks) {
            own.execute("UNLOCK TABLES");
        }
        return new SourceSnapshot() {
            @Override
            public LogPosition position() {
                return new LogPosition(offset, "");
            }

            @Override
            public Map<String, SourceTable> describe(Collection<String> tables) {
                return MySqlSource.this.describe(own, tables);
            }

            @Override
            public Optional<BigInteger> nthKey(SourceTable table, KeyRange range, long n) {
                return Link.askForTable(table.name(), () -> table(table).nthKey(own, range, n));
            }

            @Override
            public void read(SourceTable table, KeyRange range, Consumer<@Nullable Object[]> rows) {
                Link.forTable(table.name(), () -> table(table).copy(own, range, rows));
            }

            @Override
            public void close() {
                own.close();
            }
        };
    }

    @Override
    public LogReader follow(LogPosition position, Map<SourceTable, Long> tables) {
        BinlogFile first = files().stream()
                .filter(file -> file.has(position.offset()))
                .findFirst()
                .orElseThrow(() -> new QueryException(ABORTED, "The source has purged its log meanwhile"));
        Map<MySqlTable, Long> starts = new HashMap<>();
        tables.forEach((table, start) -> starts.put(table(table), start));
        BinlogReader reader = new BinlogReader(position, first.name(), starts, this::isAsDescribed);
        boolean isEncrypted = !pairs(link, "SHOW STATUS LIKE 'Ssl_cipher'")
                .getOrDefault("ssl_cipher", "")
                .isEmpty();
        BinlogConnection connection = new BinlogConnection(address, settings, isEncrypted, reader::wants);
        closer.add(connection::close);
        return reader.on(connection);
    }

    private boolean isAsDescribed(MySqlTable known) {
        return MySqlTable.describe(link, known.database(), known.table().name(), settings, isMirror)
                .filter(now -> now.table().signature().equals(known.table().signature()))
                .isPresent();
    }

    @Override
    public Backlog backlog(long offset) {
        return new Backlog(
                files().stream().mapToLong(file -> file.bytesAfter(offset)).sum(), 0);
    }

    @Override
    public void remove() {}

    @Override
    public void close() {
        closer.close();
    }
}
