package dev.freshet.bench.harness;

import java.util.List;

/** Freshet and ClickHouse, which get the same statements in turn. */
public record Duel(HttpDatabase freshet, HttpDatabase clickHouse) {
    public List<HttpDatabase> both() {
        return List.of(freshet, clickHouse);
    }

    public void execute(String sql) {
        both().forEach(each -> each.execute(sql));
    }

    /** Creates and fills a table. ClickHouse is left one part to read, and no merge to run during a race. */
    public void load(String table, String definition, String query) {
        execute("CREATE TABLE " + table + " " + definition);
        execute("INSERT INTO " + table + " " + query);
        clickHouse.execute("OPTIMIZE TABLE " + table + " FINAL");
    }

    /** The pair's base is Freshet, so its ratio says how many times as fast Freshet is. The query must have run once. */
    public Timing.Pair time(String sql, int rounds) {
        return Timing.turnAbout(
                0, rounds, round -> Timing.millis(freshet, sql), round -> Timing.millis(clickHouse, sql));
    }
}
