package dev.freshet.server.faults;

import java.util.List;

/** Changes definitions under everyone else, and forces merges and rebuilds. */
final class Administrator extends Actor<Administrator.Layout> {
    private static final List<String> UPKEEP = List.of(
            "OPTIMIZE TABLE sales FINAL",
            "OPTIMIZE TABLE inserted FINAL",
            "OPTIMIZE TABLE latest FINAL",
            "REFRESH MATERIALIZED VIEW best FULL",
            "REFRESH MATERIALIZED VIEW by_writer",
            "SYSTEM REFRESH VIEW report");

    record Layout(long stamp, boolean exchanged, boolean hasColumn, boolean hasView) {}

    Administrator(ServerProcess server, long seed) {
        super(server, seed, new Layout(0, false, false, false));
    }

    @Override
    Step<Layout> next(Layout now) {
        return switch (random.nextInt(6)) {
            case 0 ->
                new Step<>(
                        Shop.stamp(now.stamp() + 1),
                        new Layout(now.stamp() + 1, now.exchanged(), now.hasColumn(), now.hasView()));
            case 1 ->
                new Step<>(
                        "EXCHANGE TABLES shops AND other_shops",
                        new Layout(now.stamp(), !now.exchanged(), now.hasColumn(), now.hasView()));
            case 2 ->
                new Step<>(
                        "ALTER TABLE sales "
                                + (now.hasColumn() ? "DROP COLUMN note" : "ADD COLUMN note String DEFAULT 'none'"),
                        new Layout(now.stamp(), now.exchanged(), !now.hasColumn(), now.hasView()));
            case 3 ->
                new Step<>(
                        now.hasView()
                                ? "DROP VIEW brief"
                                : "CREATE MATERIALIZED VIEW brief AS SELECT size, min(amount) AS least FROM sales GROUP BY size",
                        new Layout(now.stamp(), now.exchanged(), now.hasColumn(), !now.hasView()));
            default -> new Step<>(UPKEEP.get(random.nextInt(UPKEEP.size())), now);
        };
    }

    @Override
    String observe() {
        return server.sql("""
        SELECT (SELECT max(stamp) FROM stamps), (SELECT count() FROM shops), \
        (SELECT count() FROM system.columns WHERE table = 'sales' AND name = 'note'), \
        (SELECT count() FROM system.tables WHERE name = 'brief')""");
    }

    @Override
    String expect(Layout layout) {
        return "%d\t%d\t%d\t%d"
                .formatted(
                        layout.stamp(),
                        layout.exchanged() ? 50 : 40,
                        layout.hasColumn() ? 1 : 0,
                        layout.hasView() ? 1 : 0);
    }

    @Override
    public String toString() {
        return "the administrator";
    }
}
