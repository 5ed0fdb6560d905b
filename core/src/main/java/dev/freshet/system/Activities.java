package dev.freshet.system;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.freshet.error.ErrorCode.QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING;
import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;
import static dev.freshet.error.ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES;
import static dev.freshet.error.ErrorCode.UNKNOWN_DATABASE;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;

import dev.freshet.access.Authority;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.context.Server;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.sql.printer.LoggedText;
import dev.freshet.sql.printer.NormalizedText;
import dev.freshet.sql.tree.Statement;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that are running, and the latest that have ended: system.processes and system.query_log. */
public final class Activities {
    private static final int MAX_ENTRIES = 10_000;
    private static final int MAX_CHARACTERS = 5_000_000;
    private static final int LONGEST_ERROR = 2000;
    private static final String INSERT = Statement.Insert.class.getSimpleName();
    private static final String SUBSCRIBE = Statement.Subscribe.class.getSimpleName();
    private static final String KILL = Statement.Kill.class.getSimpleName();

    private record Failure(ErrorCode code, Position position, String reason) {
        /** Whether it refuses the statement's words themselves. */
        boolean isMisunderstanding() {
            return (code.name().startsWith("UNKNOWN_")
                            && !Set.of(UNKNOWN_TABLE, UNKNOWN_DATABASE).contains(code))
                    || Set.of(SYNTAX_ERROR, NOT_IMPLEMENTED, BAD_ARGUMENTS, NUMBER_OF_ARGUMENTS_DOESNT_MATCH)
                            .contains(code);
        }
    }

    /** The values of the column {@code type}. No entry is made for the start of a statement. */
    private static final long FINISHED = 2;

    private static final long FAILED_BEFORE_START = 3;
    private static final long FAILED_WHILE_RUNNING = 4;

    private record Entry(
            long type,
            Instant start,
            Duration elapsed,
            long readRows,
            List<QualifiedName> tables,
            long writtenRows,
            long resultRows,
            String database,
            String text,
            String kind,
            @Nullable Failure failure,
            String user,
            String id,
            String comment,
            @Nullable LoggedSelect select) {
        int size() {
            return text.length()
                    + (select == null ? 0 : select.request().sizeBeyondLog())
                    + (failure == null ? 0 : failure.reason.length())
                    + id.length()
                    + comment.length();
        }
    }

    private final long mostRunning;
    private final Counters counters;
    private final Set<Activity> running = new LinkedHashSet<>();
    private final Set<Activity> parsing = new LinkedHashSet<>();
    private final Deque<Entry> log = new ArrayDeque<>();
    private final Map<Long, Instant> viewReads = new HashMap<>();
    private int characters;
    private long logged;

    /** The limit is on statements at once, and 0 is none. */
    public Activities(long mostRunning, Counters counters) {
        this.counters = counters;
        this.mostRunning = mostRunning;
    }

    /** Lets KILL QUERY find a statement whose text is so long that reading it takes a while. */
    public synchronized void announce(Activity activity) {
        parsing.add(activity);
    }

    /** KILL QUERY gets in past the limit, as it is the way to make room. Subscriptions have a limit of their own. */
    public synchronized void admit(Activity activity, Statement statement) {
        activity.kind = statement.getClass().getSimpleName();
        if (mostRunning > 0
                && isLimited(activity)
                && running.stream().filter(Activities::isLimited).count() >= mostRunning) {
            throw new QueryException(
                    TOO_MANY_SIMULTANEOUS_QUERIES,
                    "Too many simultaneous queries: max_concurrent_queries is " + mostRunning);
        }
        // Only among those that the sender may see, so that an id neither reveals nor blocks a stranger's statement.
        if (!(statement instanceof Statement.Kill)
                && running.stream()
                        .anyMatch(each -> each.id.equals(activity.id) && activity.authority.covers(each.authority))) {
            throw new QueryException(
                    QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING, "Query with id = " + activity.id + " is already running");
        }
        parsing.remove(activity);
        running.add(activity);
    }

    private static boolean isLimited(Activity activity) {
        return !activity.kind.equals(KILL) && !activity.kind.equals(SUBSCRIBE);
    }

    public synchronized void end(Activity activity, @Nullable QueryException failure, boolean isLogged) {
        parsing.remove(activity);
        boolean started = running.remove(activity);
        activity.reads().views().forEach(view -> viewReads.put(view, activity.start.plus(activity.elapsed())));
        counters.add(Counters.Event.QUERY, 1);
        counters.add(Counters.Event.QUERY_TIME, activity.elapsed().toNanos() / 1000);
        if (failure != null) {
            counters.add(Counters.Event.FAILED_QUERY, 1);
        } else if (activity.kind.equals(INSERT)) {
            counters.add(Counters.Event.INSERTED_ROWS, activity.writtenRows());
        }
        if (isLogged || failure != null) {
            log(activity, started, failure);
        }
    }

    private void log(Activity activity, boolean started, @Nullable QueryException failure) {

        Entry entry = new Entry(
                failure == null ? FINISHED : started ? FAILED_WHILE_RUNNING : FAILED_BEFORE_START,
                activity.start,
                activity.elapsed(),
                activity.reads().rows(),
                activity.reads().tables(),
                failure == null ? activity.writtenRows() : 0,
                activity.resultRows(),
                activity.database,
                activity.text,
                activity.kind,
                failure == null ? null : new Failure(failure.code(), failure.position(), shortened(failure.reason())),
                activity.authority.user().name(),
                activity.id,
                activity.comment,
                failure == null ? LoggedSelect.of(activity).orElse(null) : null);
        log.addLast(entry);
        logged++;
        characters += entry.size();
        while (log.size() > MAX_ENTRIES || characters > MAX_CHARACTERS) {
            characters -= log.removeFirst().size();
        }
    }

    /** A quotation that is cut in two could no longer be recognised, and so goes whole. */
    private static String shortened(String reason) {
        return reason.length() <= LONGEST_ERROR
                ? reason
                : reason.substring(0, LONGEST_ERROR).replaceFirst("(?s)['\"`].*", "") + "...";
    }

    /** The reader's own statements, or with the privilege everyone's. */
    public synchronized List<Activity> running(Authority reader, boolean seesAll) {
        return Stream.concat(running.stream(), parsing.stream())
                .filter(each -> seesAll || reader.covers(each.authority))
                .toList();
    }

    public synchronized boolean isRunning(Activity activity) {
        return running.contains(activity) || parsing.contains(activity);
    }

    public static Plan processes(List<Activity> activities) {
        return Rows.table(
                "query_id String, user String, query String, query_kind String, current_database String, elapsed Float64, is_cancelled UInt8, result_rows UInt64, read_rows UInt64",
                activities.stream()
                        .map(each -> Rows.row(
                                each.id,
                                each.authority.user().name(),
                                new LoggedText(each.text, true, Vocabulary::has).text(),
                                each.kind,
                                each.database,
                                (double) each.elapsed().toNanos() / 1e9,
                                Rows.flag(each.cancellation.isDue()),
                                BigInteger.valueOf(each.resultRows()),
                                BigInteger.valueOf(each.reads().rows()))));
    }

    /** The SELECTs on tables that the log has, oldest first. */
    public synchronized List<LoggedSelect> selects() {
        return log.stream().flatMap(entry -> Stream.ofNullable(entry.select)).toList();
    }

    /** When a statement last used each managed view, by its id. One that is running, as a subscription is, uses its views now. */
    public synchronized Map<Long, Instant> viewReads(Instant now) {
        Map<Long, Instant> all = new HashMap<>(viewReads);
        running.forEach(activity -> activity.reads().views().forEach(view -> all.put(view, now)));
        return all;
    }

    public synchronized void forgetViewsBut(Set<Long> ids) {
        viewReads.keySet().retainAll(ids);
    }

    /** How many entries the log has ever had. */
    public synchronized long logged() {
        return logged;
    }

    public Plan queryLog() {
        return queryLog(0, Long.MAX_VALUE);
    }

    /** The entries between two values of {@link #logged}, as far as they are still kept. What is not measured is NULL. */
    public Plan queryLog(long start, long end) {
        List<Entry> entries;
        synchronized (this) {
            long first = Math.max(start, logged - log.size());
            entries = log.stream()
                    .skip(first - (logged - log.size()))
                    .limit(Math.max(0, end - first))
                    .toList();
        }
        return Rows.table("""
                type Enum8('QueryStart' = 1, 'QueryFinish' = 2, 'ExceptionBeforeStart' = 3, 'ExceptionWhileProcessing' = 4),
                event_date Date, event_time DateTime, event_time_microseconds DateTime64(6), query_start_time DateTime,
                query_duration_ms UInt64, written_rows UInt64, result_rows UInt64, current_database String, query String,
                query_kind String, exception_code Int32, exception String, user String, query_id String, read_rows UInt64, databases Array(String),
                tables Array(String), normalized_query_hash UInt64, initial_user String, initial_query_id String, is_initial_query UInt8,
                hostname String, query_start_time_microseconds DateTime64(6), log_comment String, ProfileEvents Map(String, UInt64),
                read_bytes Nullable(UInt64), written_bytes Nullable(UInt64), result_bytes Nullable(UInt64), memory_usage Nullable(UInt64),
                peak_threads_usage Nullable(UInt64), formatted_query Nullable(String), stack_trace Nullable(String)""", entries.stream().map(Activities::row));
    }

    private static List<@Nullable Object> row(Entry entry) {
        Instant end = entry.start.plus(entry.elapsed);
        Failure failure = entry.failure;
        LoggedText text = new LoggedText(
                entry.text,
                failure == null || (!entry.kind.isEmpty() && !failure.isMisunderstanding()),
                Vocabulary::has);
        return Rows.row(
                entry.type,
                LocalDate.ofInstant(end, ZoneOffset.UTC),
                end.truncatedTo(ChronoUnit.SECONDS),
                end.truncatedTo(ChronoUnit.MICROS),
                entry.start.truncatedTo(ChronoUnit.SECONDS),
                BigInteger.valueOf(entry.elapsed.toMillis()),
                BigInteger.valueOf(entry.writtenRows),
                BigInteger.valueOf(entry.resultRows),
                entry.database,
                text.text(),
                entry.kind,
                failure == null ? 0L : (long) failure.code.number(),
                failure == null ? "" : text.error(failure.code, failure.position, failure.reason),
                entry.user,
                entry.id,
                BigInteger.valueOf(entry.readRows),
                entry.tables.stream()
                        .map(QualifiedName::shownDatabase)
                        .distinct()
                        .sorted()
                        .toList(),
                entry.tables.stream()
                        .map(name -> name.shownDatabase() + "." + name.table())
                        .sorted()
                        .toList(),
                NormalizedText.hash(text.text()),
                entry.user,
                entry.id,
                1L,
                Server.hostName(),
                entry.start.truncatedTo(ChronoUnit.MICROS),
                entry.comment,
                events(entry),
                null,
                null,
                null,
                null,
                null,
                null,
                null);
    }

    /** As in ClickHouse, a counter that stayed at zero is left out. */
    private static List<List<Object>> events(Entry entry) {
        return Stream.of(
                        Map.entry("SelectedRows", entry.readRows),
                        Map.entry("InsertedRows", entry.writtenRows),
                        Map.entry("RealTimeMicroseconds", entry.elapsed.toNanos() / 1000))
                .filter(event -> event.getValue() > 0)
                .map(event -> List.<Object>of(event.getKey(), BigInteger.valueOf(event.getValue())))
                .toList();
    }
}
