package dev.freshet.server.faults;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** Inserts, corrects and deletes batches of its own, and keeps their number bounded. */
final class Seller extends Actor<Seller.Sales> {
    private static final int MAX_BATCHES = 120;

    record Batch(long number, long size, long revision) {
        /** Row n has the amount n + revision. */
        long total() {
            return size * (size - 1) / 2 + size * revision;
        }
    }

    record Sales(List<Batch> batches, long next, long inserted) {}

    private final int writer;

    Seller(ServerProcess server, long seed, int writer) {
        super(server, seed, new Sales(List.of(), 1, 0));
        this.writer = writer;
    }

    @Override
    Step<Sales> next(Sales sales) {
        int choice = random.nextInt(10);
        List<Batch> batches = new ArrayList<>(sales.batches());
        if (batches.isEmpty() || (choice < 6 && batches.size() < MAX_BATCHES)) {
            Batch batch = new Batch(sales.next(), 1 + random.nextInt(random.nextInt(20) == 0 ? 10_000 : 200), 0);
            batches.add(batch);
            return new Step<>(insert(batch), new Sales(batches, sales.next() + 1, sales.inserted() + batch.size()));
        }
        long from = batches.get(random.nextInt(batches.size())).number();
        long to = from + random.nextInt(4);
        Predicate<Batch> chosen = batch -> batch.number() >= from && batch.number() <= to;
        String where = " WHERE writer = %d AND batch BETWEEN %d AND %d".formatted(writer, from, to);
        if (choice == 0 || choice == 9) {
            batches.removeIf(chosen);
            return new Step<>("DELETE FROM sales" + where, new Sales(batches, sales.next(), sales.inserted()));
        }
        batches.replaceAll(
                batch -> chosen.test(batch) ? new Batch(batch.number(), batch.size(), batch.revision() + 1) : batch);
        return new Step<>(
                "UPDATE sales SET revision = revision + 1, amount = amount + 1" + where,
                new Sales(batches, sales.next(), sales.inserted()));
    }

    private String insert(Batch batch) {
        String into = "INSERT INTO sales (writer, batch, n, shop, size, revision, amount) ";
        return random.nextBoolean()
                ? into
                        + "SELECT %d, %d, number, number %% 50, %d, 0, number FROM numbers(%3$d)"
                                .formatted(writer, batch.number(), batch.size())
                : LongStream.range(0, batch.size())
                        .mapToObj(n ->
                                "%d,%d,%d,%d,%d,0,%3$d\n".formatted(writer, batch.number(), n, n % 50, batch.size()))
                        .collect(joining("", into + "FORMAT CSV\n", ""));
    }

    /** From the managed view alone, which may be in memory, and then from the table beside its triggered view. */
    @Override
    String observe() {
        return server.sql("SELECT n, total, batches FROM by_writer WHERE writer = " + writer) + "|"
                + server.sql(
                        "SELECT count(), sum(amount), sum(batch), (SELECT sum(n) FROM inserted WHERE writer = %d) FROM sales WHERE writer = %1$d SETTINGS enable_materialized_view_rewrite = 0"
                                .formatted(writer));
    }

    @Override
    String expect(Sales sales) {
        List<Batch> batches = sales.batches();
        String totals = "%d\t%d\t%d"
                .formatted(
                        batches.stream().mapToLong(Batch::size).sum(),
                        batches.stream().mapToLong(Batch::total).sum(),
                        batches.stream()
                                .mapToLong(batch -> batch.number() * batch.size())
                                .sum());
        return (batches.isEmpty() ? "" : totals) + "|" + totals + "\t" + sales.inserted();
    }

    @Override
    public String toString() {
        return "seller " + writer;
    }
}
