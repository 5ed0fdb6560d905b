package dev.freshet.system;

import dev.freshet.access.Authority;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.sql.printer.LoggedText;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One statement from its arrival to its end. Its own thread writes to it, and any may read. */
public final class Activity {
    /** Applications put whole JSON documents there, which a cut would spoil. */
    private static final int MAX_COMMENT_LENGTH = 256 << 10;

    final String id;
    final Authority authority;
    final String database;
    final Instant start;
    final Cancellation cancellation;
    private final long startNanos = System.nanoTime();
    /** As it was sent. Secrets are looked for only when it is shown, which would take a tenth of a small query's time. */
    volatile String text = "";

    volatile String kind = "";
    volatile String comment = "";
    /** Is set for a SELECT that a view could answer. */
    volatile LoggedSelect.@Nullable Request select;

    private final Reads reads = new Reads();
    private final AtomicLong writtenRows = new AtomicLong();
    private final AtomicLong resultRows = new AtomicLong();

    public Activity(String id, Authority authority, String database, Instant start, Cancellation cancellation) {
        this.id = id;
        this.authority = authority;
        this.database = database;
        this.start = start;
        this.cancellation = cancellation;
    }

    public Authority authority() {
        return authority;
    }

    public Reads reads() {
        return reads;
    }

    public Cancellation cancellation() {
        return cancellation;
    }

    public void received(String statement) {
        text = statement.substring(0, Math.min(statement.length(), LoggedText.MAX_LENGTH));
    }

    /** Keeps what it takes to plan the SELECT again, which the text in the log may be too short for. */
    public void selects(String wholeText, Settings settings) {
        select = LoggedSelect.Request.of(wholeText, settings).orElse(null);
    }

    public void commented(String given) {
        comment = given.substring(0, Math.min(given.length(), MAX_COMMENT_LENGTH));
    }

    public void wrote(long rows) {
        writtenRows.set(rows);
    }

    public void returned(long rows) {
        resultRows.lazySet(resultRows.get() + rows);
    }

    public void cancel() {
        cancellation.cancel();
    }

    public long writtenRows() {
        return writtenRows.get();
    }

    public long resultRows() {
        return resultRows.get();
    }

    public Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }
}
