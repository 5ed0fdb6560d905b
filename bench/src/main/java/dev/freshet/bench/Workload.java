package dev.freshet.bench;

import java.util.List;

/**
 * One question for both databases. Each statement gets a literal that no other had, so that no cache of results can
 * answer it. A workload prepares what it needs, whichever ran before it.
 */
interface Workload {
    String name();

    /** How many times as fast as ClickHouse Freshet should be. */
    int target();

    /** The pairs of statements to time. */
    int rounds();

    /** The kind of read that Freshet's EXPLAIN must name. */
    String expectedRead();

    void prepare(Database freshet, Database clickHouse);

    String freshetQuery(long literal);

    /** ClickHouse's correct ways to the same answer. The race uses the fastest. */
    List<String> clickHouseQueries(long literal);
}
