package dev.freshet.engine.duckdb;

import java.sql.SQLException;

/**
 * Keeps a large INSERT from filling DuckDB's cache, which holds on to each block that is written or read until the memory limit is
 * reached. DuckDB has no statement that shrinks the cache, so the limit is lowered for a moment. That happens only while no other
 * statement runs, as one could otherwise spill or fail.
 */
final class CacheTrim {
    private static final System.Logger LOG = System.getLogger(CacheTrim.class.getName());

    /** This much cache stays in any case. It is also the room of a statement that starts in that moment. */
    private static final long MIN_KEPT_BYTES = 192L << 20;

    private final Engine engine;
    /** The size that the cache had before the first run, and may keep. It is 0 until then. */
    private long kept;

    CacheTrim(Engine engine) {
        this.engine = engine;
    }

    void beforeRun() {
        try {
            long cached = engine.cachedBytes();
            if (kept == 0) {
                kept = Math.max(MIN_KEPT_BYTES, cached);
            } else if (cached > kept) {
                engine.shrinkCache(kept);
            }
        } catch (SQLException failure) {
            LOG.log(System.Logger.Level.DEBUG, "The cache was not trimmed", failure);
        }
    }

    void afterRuns() {
        if (kept > 0) {
            beforeRun();
        }
    }
}
