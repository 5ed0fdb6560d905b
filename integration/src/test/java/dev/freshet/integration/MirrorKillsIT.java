package dev.freshet.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Kills Freshet and its source in turn under pgbench's transactions, each of which adds one amount to an account, a teller and a
 * branch. The property {@code freshet.kills} says how often.
 */
class MirrorKillsIT {
    private static final String BANK = "bank";
    private static final int ACCOUNTS = 100_000;
    private static final int TELLERS = 10;
    private static final List<String> TABLES = List.of("accounts", "tellers", "branches");

    private final AtomicBoolean flows = new AtomicBoolean(true);

    @Test
    void postgres() {
        try (PostgresServer source = new PostgresServer()) {
            source.createDatabase(BANK);
            source.run(source.pgbench(BANK, "--initialize"));
            survive(source, () -> {
                try (Program bench = new Program(
                        "pgbench",
                        source.pgbench(BANK, "--no-vacuum", "--client=2", "--rate=300", "--time=3600"),
                        Map.of())) {
                    while (flows.get() && bench.isAlive()) {
                        pause(50);
                    }
                }
            });
        }
    }

    @Test
    void mariaDb() {
        try (MariaDbServer source = new MariaDbServer()) {
            source.createDatabase(BANK);
            Map.of("accounts", ACCOUNTS, "tellers", TELLERS, "branches", 1)
                    .forEach((table, rows) -> source.execute(
                            BANK,
                            "CREATE TABLE pgbench_%s (%2$sid int PRIMARY KEY, %2$sbalance int)"
                                    .formatted(table, table.charAt(0)),
                            IntStream.rangeClosed(1, rows)
                                    .mapToObj(id -> "(" + id + ", 0)")
                                    .collect(joining(",", "INSERT INTO pgbench_" + table + " VALUES ", ""))));
            Random random = new Random(1);
            survive(source, () -> {
                try (Connection connection = source.connect(BANK);
                        Statement statement = connection.createStatement()) {
                    connection.setAutoCommit(false);
                    for (; flows.get(); pause(2)) {
                        int amount = random.nextInt(10_000) - 5000;
                        String update = "UPDATE pgbench_%s SET %2$sbalance = %2$sbalance + %3$d WHERE %2$sid = %4$d";
                        statement.execute(update.formatted("accounts", "a", amount, 1 + random.nextInt(ACCOUNTS)));
                        statement.execute(update.formatted("tellers", "t", amount, 1 + random.nextInt(TELLERS)));
                        statement.execute(update.formatted("branches", "b", amount, 1));
                        connection.commit();
                    }
                } catch (SQLException killed) {
                    pause(50);
                }
            });
        }
    }

    private static void pause(int millis) {
        LockSupport.parkNanos(Duration.ofMillis(millis).toNanos());
    }

    /** The load returns when the source goes away, and is then started again. */
    private void survive(SourceServer source, Runnable load) {
        CompletableFuture<Void> writer = CompletableFuture.runAsync(
                () -> {
                    for (; flows.get(); pause(100)) {
                        load.run();
                    }
                },
                task -> new Thread(task).start());
        Random random = new Random(Long.getLong("freshet.seed", 1));
        try (PackagedServer server = new PackagedServer("mirror-kills")) {
            server.ask("CREATE DATABASE bank ENGINE = " + source.engineFor(BANK) + " SETTINGS copy_part_rows = 1000");
            server.ask(TABLES.stream()
                    .map(table -> "SELECT '%s' AS kind, sum(%sbalance) AS total FROM bank.pgbench_%1$s"
                            .formatted(table, table.charAt(0)))
                    .collect(joining(" UNION ALL ", "CREATE MATERIALIZED VIEW totals AS ", "")));
            // This kill mostly lands in the first copy.
            pause(random.nextInt(1000));
            server.killAndStart();
            server.ask("SYSTEM SYNC DATABASE bank");
            for (int kills = Integer.getInteger("freshet.kills", 4); kills > 0; kills--) {
                String before = total(server);
                Database.await("changes to flow", () -> !total(server).equals(before));
                for (long end = System.nanoTime() + random.nextInt(700_000_000); System.nanoTime() < end; ) {
                    total(server);
                }
                if (kills % 2 == 0) {
                    server.killAndStart();
                } else {
                    source.kill();
                    total(server);
                    source.start();
                }
            }
            flows.set(false);
            writer.join();
            server.ask("SYSTEM SYNC DATABASE bank");
            for (String table : TABLES) {
                String query =
                        "SELECT %1$sid, %1$sbalance FROM %%spgbench_%2$s ORDER BY 1".formatted(table.charAt(0), table);
                assertThat(server.ask(query.formatted("bank.")).lines().toList())
                        .isEqualTo(source.execute(BANK, query.formatted("")));
            }
        } finally {
            flows.set(false);
        }
    }

    /** The view's three sums, which must be equal. */
    private static String total(PackagedServer server) {
        List<String> sums = server.ask("SELECT total FROM totals").lines().toList();
        assertThat(sums).hasSize(3).containsOnly(sums.get(0));
        return sums.get(0);
    }
}
