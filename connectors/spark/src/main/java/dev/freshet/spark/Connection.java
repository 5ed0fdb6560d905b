package dev.freshet.spark;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NETWORK_ERROR;
import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;
import static dev.freshet.error.ErrorCode.UNKNOWN_EXCEPTION;
import static java.util.Objects.requireNonNull;

import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.connect.SparkSession;
import org.apache.spark.sql.connect.client.RetryPolicy;
import org.apache.spark.sql.connect.client.SparkConnectClient;
import scala.jdk.javaapi.CollectionConverters;

/** One Spark Connect session. A call that is cancelled or out of time is given up, whatever the cluster does. */
final class Connection {
    private static final System.Logger LOG = System.getLogger(Connection.class.getName());
    private static final long POLL_MILLIS = 50;
    private static final int MAX_MESSAGE_LENGTH = 500;

    /** What {@link Primitives} relies on, whatever the cluster's defaults are. */
    private static final Map<String, String> SETTINGS = Map.of(
            "spark.sql.ansi.enabled", "true",
            "spark.sql.session.timeZone", "UTC",
            "spark.sql.caseSensitive", "true",
            "spark.sql.decimalOperations.allowPrecisionLoss", "false",
            "spark.sql.parser.escapedStringLiterals", "false",
            "spark.sql.variable.substitute", "false",
            "spark.sql.sources.partitionOverwriteMode", "static");

    private final String server;
    private final Cancellation cancellation;
    private final SparkSession session;
    private boolean isSetUp;

    Connection(String address, Cancellation cancellation) {
        this.server = address.replaceFirst("/?;.*", "");
        this.cancellation = cancellation;
        try {
            // The client would try for ten minutes. A refresh that fails is tried again anyway.
            SparkConnectClient client = SparkConnectClient.builder()
                    .connectionString(address)
                    .retryPolicy(
                            CollectionConverters.asScala(List.<RetryPolicy>of()).toSeq())
                    .build();
            session = SparkSession.builder().client(client).create();
        } catch (IllegalArgumentException malformed) {
            throw new QueryException(
                    BAD_ARGUMENTS, "spark_remote has the form sc://host:port, which parameters may follow after /;");
        }
    }

    void set(String key, String value) {
        call(() -> session.conf().set(key, value));
    }

    void execute(String statement) {
        if (!isSetUp) {
            SETTINGS.forEach(this::set);
            isSetUp = true;
        }
        LOG.log(System.Logger.Level.TRACE, statement);
        call(() -> session.sql(statement));
    }

    private void call(Runnable work) {
        FutureTask<Boolean> task = start(work);
        while (true) {
            try {
                task.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
                return;
            } catch (TimeoutException running) {
                cancellation.check();
            } catch (ExecutionException failure) {
                throw coded(requireNonNull(failure.getCause()));
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new QueryException(QUERY_WAS_CANCELLED, "The refresh was interrupted", interrupted);
            }
        }
    }

    private static FutureTask<Boolean> start(Runnable work) {
        FutureTask<Boolean> task = new FutureTask<>(work, true);
        Thread thread = new Thread(task, "freshet-spark");
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    private QueryException coded(Throwable failure) {
        String text = String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
        text = text.substring(0, Math.min(text.length(), MAX_MESSAGE_LENGTH));
        return text.contains("UNAVAILABLE")
                ? new QueryException(NETWORK_ERROR, "Cannot reach Spark at %s: %s".formatted(server, text), failure)
                : new QueryException(UNKNOWN_EXCEPTION, "Spark at %s failed: %s".formatted(server, text), failure);
    }

    /** Releasing the session ends its jobs. Nobody waits for that, as the cluster may be gone. */
    void close() {
        FutureTask<Boolean> unused = start(session::close);
    }
}
