package dev.freshet.mirrors.postgres;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.NETWORK_ERROR;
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
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/** A database in PostgreSQL. A mirror has a publication and a replication slot there, both of one name. */
final class PostgresSource implements Source {
    private static final int MIN_VERSION = 130_000;

    /** The server takes a moment to notice that the slot's last reader has gone. */
    private static final int LOOKS_AT_A_BUSY_SLOT = 40;

    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(50);

    private final SourceAddress address;
    private final Settings settings;
    private final String name;
    private final Closer closer = new Closer();
    private final Link link;
    private final PostgresCatalog catalog;
    private final Map<SourceTable, Relation> described = new HashMap<>();

    PostgresSource(SourceAddress address, Settings settings, String label) {
        this.address = address;
        this.settings = settings;
        name = label.isEmpty() ? "" : "freshet_" + label;
        link = newLink(false);
        catalog = new PostgresCatalog(link, settings, name);
    }

    private Link newLink(boolean replicates) {
        return closer.link(address, new PostgresConnector(address, settings, replicates, !name.isEmpty()));
    }

    private static long offset(String lsn) {
        return LogSequenceNumber.valueOf(lsn).asLong();
    }

    private static String lsn(long offset) {
        return LogSequenceNumber.valueOf(offset).asString();
    }

    @Override
    public List<String> tables() {
        return catalog.tables();
    }

    @Override
    public Map<String, SourceTable> describe(Collection<String> tables) {
        return noted(catalog.describe(tables));
    }

    private Map<String, SourceTable> noted(List<Relation> relations) {
        relations.forEach(relation -> described.put(relation.table(), relation));
        return relations.stream().map(Relation::table).collect(Collectors.toMap(SourceTable::name, table -> table));
    }

    private Relation relation(SourceTable table) {
        return requireNonNull(described.get(table));
    }

    @Override
    public void requireReady(Collection<String> tables) {
        List<String> server = link.rows("""
                SELECT current_setting('server_version_num'), current_setting('wal_level'), pg_is_in_recovery()::int,
                       (rolsuper OR rolreplication OR EXISTS (SELECT FROM pg_roles r WHERE r.rolname = 'rds_replication' AND pg_has_role(r.oid, 'MEMBER')))::int,
                       has_database_privilege(current_database(), 'CREATE')::int, has_schema_privilege(?, 'USAGE')::int,
                       (SELECT count(*) + 2 FROM pg_replication_slots WHERE slot_name <> ?), current_setting('max_replication_slots'),
                       (SELECT count(*) + 2 FROM pg_stat_replication), current_setting('max_wal_senders')
                FROM pg_roles WHERE rolname = current_user""", catalog.schema(), name).get(0);
        String user = Relation.quoted(address.user());
        Faults faults = new Faults();
        faults.addIf(
                Integer.parseInt(server.get(0)) < MIN_VERSION, "The server is older than PostgreSQL 13", "upgrade it");
        faults.addIf(
                !server.get(1).equals("logical"),
                "wal_level is " + server.get(1),
                "ALTER SYSTEM SET wal_level = logical; then restart the server");
        faults.addIf(server.get(2).equals("1"), "The server is a standby", "name the primary in its place");
        faults.addIf(
                server.get(3).equals("0"), "The user may not read the log", "ALTER ROLE " + user + " REPLICATION;");
        faults.addIf(
                server.get(4).equals("0"),
                "The user may not create a publication",
                "GRANT CREATE ON DATABASE %s TO %s;".formatted(Relation.quoted(address.database()), user));
        faults.addIf(
                server.get(5).equals("0"),
                "The user may not use the schema",
                "GRANT USAGE ON SCHEMA %s TO %s;".formatted(Relation.quoted(catalog.schema()), user));
        faults.addIf(
                Integer.parseInt(server.get(6)) > Integer.parseInt(server.get(7)),
                "A mirror needs two replication slots while it copies",
                "ALTER SYSTEM SET max_replication_slots = %s; then restart the server".formatted(server.get(6)));
        faults.addIf(
                Integer.parseInt(server.get(8)) > Integer.parseInt(server.get(9)),
                "Too few WAL senders are free",
                "ALTER SYSTEM SET max_wal_senders = %s; then restart the server".formatted(server.get(8)));
        for (List<String> table : catalog.select(
                "c.relname, has_table_privilege(c.oid, 'SELECT')::int, pg_has_role(c.relowner, 'USAGE')::int, c.relowner::regrole, row_security_active(c.oid)::int",
                tables)) {
            String sqlName = catalog.sqlName(table.get(0));
            faults.addIf(
                    table.get(1).equals("0"),
                    "The user may not read " + sqlName,
                    "GRANT SELECT ON %s TO %s;".formatted(sqlName, user));
            faults.addIf(
                    table.get(2).equals("0"),
                    "Only a member of its owner's role may publish " + sqlName,
                    "GRANT %s TO %s;".formatted(table.get(3), user));
            faults.addIf(
                    table.get(4).equals("1"),
                    "A row policy hides rows of " + sqlName,
                    "ALTER ROLE " + user + " BYPASSRLS;");
        }
        faults.requireNone(address);
    }

    @Override
    public void read(SourceTable table, Consumer<@Nullable Object[]> rows) {
        relation(table).copy(link, KeyRange.ALL, rows);
    }

    /** A copy of this Freshet database has the same names, and must not change what the original is using. */
    private void requireIdleSlot() {
        String user = "SELECT active_pid FROM pg_replication_slots WHERE slot_name = ? AND active";
        for (int looks = 1; !link.rows(user, name).isEmpty(); looks++) {
            if (looks == LOOKS_AT_A_BUSY_SLOT) {
                throw new QueryException(
                        NETWORK_ERROR,
                        "The replication slot %s is in use by another connection, perhaps of a copy of this database"
                                .formatted(name));
            }
            LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
        }
    }

    /** A table without a key must never be in it, or PostgreSQL refuses that table's UPDATEs and DELETEs. */
    @Override
    public void publish(Collection<String> tables) {
        requireIdleSlot();
        if (link.rows("SELECT FROM pg_publication WHERE pubname = ?", name).isEmpty()) {
            // A slot cannot pass a time at which its publication did not exist.
            dropSlot();
            link.execute("CREATE PUBLICATION " + name + " WITH (publish_via_partition_root = true)");
        }
        Map<String, String> wanted = catalog.select("c.oid::regclass, c.relname", tables).stream()
                .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1)));
        List<String> present = link.column(
                "SELECT prrelid::regclass FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid WHERE pubname = ?",
                name);
        present.stream().filter(table -> !wanted.containsKey(table)).forEach(table -> alterPublication("DROP", table));
        present.forEach(wanted::remove);
        wanted.forEach((sqlName, table) -> Link.forTable(table, () -> alterPublication("ADD", sqlName)));
    }

    private void alterPublication(String verb, String table) {
        link.execute("ALTER PUBLICATION %s %s TABLE ONLY %s".formatted(name, verb, table));
    }

    /** A slot that is ahead would start there without a word, as after a restore of this database. */
    @Override
    public boolean hasLogFrom(LogPosition position) {
        String at = lsn(position.offset());
        return !link.rows("""
                        SELECT FROM pg_replication_slots WHERE slot_name = ? AND wal_status <> 'lost'
                        AND ?::pg_lsn BETWEEN confirmed_flush_lsn AND pg_current_wal_insert_lsn()""", name, at).isEmpty();
    }

    private void dropSlot() {
        link.rows("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ?", name);
    }

    @Override
    public LogPosition restartLog() {
        dropSlot();
        return new LogPosition(
                offset(link.withoutTimeout(() ->
                                link.column("SELECT lsn FROM pg_create_logical_replication_slot(?, 'pgoutput')", name))
                        .get(0)),
                "");
    }

    /** Only the making of a slot tells which place in the log a snapshot stands for. This one goes with its connection. */
    @Override
    public SourceSnapshot snapshot() {
        Link own = newLink(true);
        own.execute("BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ");
        String create = "CREATE_REPLICATION_SLOT %s_copy_%x TEMPORARY LOGICAL pgoutput USE_SNAPSHOT"
                .formatted(name, System.nanoTime());
        LogPosition position = new LogPosition(
                offset(own.withoutTimeout(() -> own.rows(create)).get(0).get(1)), "");
        return new SourceSnapshot() {
            @Override
            public LogPosition position() {
                return position;
            }

            @Override
            public Map<String, SourceTable> describe(Collection<String> tables) {
                return noted(new PostgresCatalog(own, settings, name).describe(tables));
            }

            @Override
            public Optional<BigInteger> nthKey(SourceTable table, KeyRange range, long n) {
                return Link.askForTable(table.name(), () -> relation(table).nthKey(own, range, n));
            }

            @Override
            public void read(SourceTable table, KeyRange range, Consumer<@Nullable Object[]> rows) {
                Relation relation = relation(table);
                Link.forTable(table.name(), () -> relation.copy(own, range, rows));
                requireSameFiles(own, relation);
            }

            @Override
            public void close() {
                own.close();
            }
        };
    }

    /** To an older snapshot, a table that was truncated or rewritten since looks empty. The function sees the present file. */
    private static void requireSameFiles(Link snapshot, Relation relation) {
        if (!snapshot.rows("""
                        WITH RECURSIVE tree(id) AS (SELECT ?::oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = id)
                        SELECT FROM tree JOIN pg_class c ON c.oid = id
                        WHERE relkind = 'r' AND relfilenode IS DISTINCT FROM pg_relation_filenode(c.oid)
                        UNION ALL SELECT WHERE to_regclass(?) IS DISTINCT FROM ?::oid""", relation.oid(), relation.sqlName(), relation.oid())
                .isEmpty()) {
            throw new QueryException(
                    ABORTED, "The table " + relation.sqlName() + " was rewritten before it could be copied");
        }
    }

    @Override
    public LogReader follow(LogPosition position, Map<SourceTable, Long> tables) {
        Map<Relation, Long> starts = new HashMap<>();
        tables.forEach((table, start) -> starts.put(relation(table), start));
        WalReader reader = new WalReader(newLink(true), catalog, position.offset(), starts);
        // Another reader may have had the slot since it was looked at.
        if (!hasLogFrom(position)) {
            reader.close();
            throw new QueryException(ABORTED, "The replication slot " + name + " has moved on");
        }
        return reader;
    }

    /** Only a record of our own is sure to be written out, and sent, while the server is idle. */
    @Override
    public long endOfLog() {
        return offset(link.column("SELECT pg_logical_emit_message(true, 'freshet', '')")
                .get(0));
    }

    @Override
    public Backlog backlog(long offset) {
        List<String> row = link.rows("""
                SELECT greatest(0, pg_current_wal_lsn() - ?::pg_lsn),
                       greatest(0, (SELECT pg_current_wal_lsn() - restart_lsn FROM pg_replication_slots WHERE slot_name = ?))""", lsn(offset), name).get(0);
        return new Backlog(Long.parseLong(row.get(0)), Long.parseLong(row.get(1)));
    }

    @Override
    public void remove() {
        requireIdleSlot();
        dropSlot();
        link.execute("DROP PUBLICATION IF EXISTS " + name);
    }

    @Override
    public void close() {
        closer.close();
    }
}
