package dev.freshet.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.storage.folder.Folders;
import dev.freshet.type.Quoting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Sellers, an administrator, an archivist, readers, a stream's consumer and backups, all at once. */
final class Traffic {
    private static final int SELLERS = 3;
    private static final int CHAINS_KEPT = 2;
    private static final int LINKS_IN_A_CHAIN = 4;

    private static final String CHECKSUM = "SELECT count(), sum(sipHash64(*)) FROM sales";

    private final ServerProcess server;
    private final Shop shop;
    private final Random random;
    private final List<Actor<?>> sellers;
    private final Administrator administrator;
    private final Archivist archivist;
    private final List<Thread> threads = new ArrayList<>();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final AtomicLong backups = new AtomicLong();
    private final AtomicLong restoredIncrementals = new AtomicLong();

    /** Each chain is a full backup and then incremental ones. The last chain goes on across faults. */
    private final Deque<List<Path>> chains = new ConcurrentLinkedDeque<>();

    private final Map<String, Long> tolerated = new ConcurrentSkipListMap<>();
    private volatile Set<String> expected = Set.of();
    private volatile boolean running;

    Traffic(ServerProcess server, long seed, Duration retention) {
        this.server = server;
        random = new Random(seed);
        shop = new Shop(server::sql);
        shop.create(retention);
        sellers = IntStream.range(0, SELLERS)
                .<Actor<?>>mapToObj(writer -> new Seller(server, random.nextLong(), writer))
                .toList();
        administrator = new Administrator(server, random.nextLong());
        archivist = new Archivist(server, random.nextLong());
    }

    void start() {
        running = true;
        expected = Set.of();
        sellers.forEach(seller -> repeat(seller::act, 40));
        repeat(administrator::act, 600);
        repeat(archivist::act, 200);
        repeat(() -> shop.checkOne(random), 100);
        repeat(() -> shop.checkOne(random), 100);
        repeat(shop::consume, 500);
        repeat(this::backUp, 3000);
    }

    /** From now on statements may fail with these codes, or with "Lost" get no answer. */
    void expect(String... codes) {
        expected = Set.of(codes);
    }

    private void repeat(Runnable work, int longestPauseMillis) {
        Thread thread = new Thread(() -> {
            while (true) {
                long end = System.nanoTime()
                        + Duration.ofMillis(random.nextInt(longestPauseMillis)).toNanos();
                while (running && System.nanoTime() < end) {
                    LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
                }
                if (!running) {
                    return;
                }
                attempt(work);
            }
        });
        thread.setUncaughtExceptionHandler((source, failure) -> failures.add(failure));
        threads.add(thread);
        thread.start();
    }

    private void attempt(Runnable work) {
        try {
            work.run();
        } catch (ServerProcess.Refused | ServerProcess.Lost failure) {
            String code = failure instanceof ServerProcess.Lost
                    ? "Lost"
                    : failure.getMessage().replaceAll("(?s).*\\((\\w+)\\)$", "$1");
            if (!expected.contains(code)) {
                throw failure;
            }
            tolerated.merge(code, 1L, Long::sum);
        }
    }

    private void backUp() {
        String name = "backup" + backups.incrementAndGet();
        Path folder = server.database().resolve("user_files").resolve(name);
        List<Path> chain = chains.peekLast();
        boolean continues = chain != null && chain.size() < LINKS_IN_A_CHAIN;
        String base = continues
                ? " SETTINGS base_backup = File('%s')"
                        .formatted(chain.get(chain.size() - 1).getFileName())
                : "";
        try {
            server.sql("BACKUP ALL TO File('" + name + "')" + base);
        } finally {
            // One that was not acknowledged must be whole too, if it has its name.
            if (Files.exists(folder) && continues) {
                chain.add(folder);
            } else if (Files.exists(folder)) {
                chains.addLast(new CopyOnWriteArrayList<>(List.of(folder)));
            }
        }
        while (chains.size() > CHAINS_KEPT) {
            chains.removeFirst().forEach(Traffic::delete);
        }
    }

    private static void delete(Path folder) {
        try {
            Folders.delete(folder);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    Optional<Path> lastFullBackup() {
        return Optional.ofNullable(chains.peekLast()).map(chain -> chain.get(0));
    }

    long restoredIncrementals() {
        return restoredIncrementals.get();
    }

    void stop() throws InterruptedException {
        running = false;
        for (Thread thread : threads) {
            thread.join();
        }
        threads.clear();
        requireNoFailure();
    }

    void requireNoFailure() {
        if (!failures.isEmpty()) {
            running = false;
            throw new AssertionError("A client failed", failures.peek());
        }
    }

    /** While stopped, on a server that is well. */
    void check() {
        sellers.forEach(Actor::check);
        administrator.check();
        archivist.check();
        shop.checkAll();
        if (!chains.isEmpty()) {
            checkRestored(restored -> {});
        }
        // A backup of the server at rest, on top of whatever the fault has left, must have just the server's rows.
        backUp();
        checkRestored(restored -> assertThat(restored.apply(CHECKSUM)).isEqualTo(server.sql(CHECKSUM)));
    }

    private void checkRestored(Consumer<UnaryOperator<String>> more) {
        List<Path> chain = chains.getLast();
        try (Freshet restored = Freshet.temporary();
                Session session = restored.session()) {
            session.execute("RESTORE ALL FROM File("
                    + Quoting.string(chain.get(chain.size() - 1).toString()) + ")");
            UnaryOperator<String> sql = text -> session.execute(text).toString().strip();
            more.accept(sql);
            new Shop(sql).checkAll();
        }
        restoredIncrementals.addAndGet(chain.size() > 1 ? 1 : 0);
    }

    long writes() {
        return sellers.stream().mapToLong(Actor::acknowledged).sum();
    }

    @Override
    public String toString() {
        return "%d writes and %d administrator's statements acknowledged, %d backups begun, %d incremental ones restored, failures during faults: %s"
                .formatted(
                        writes(), administrator.acknowledged(), backups.get(), restoredIncrementals.get(), tolerated);
    }
}
