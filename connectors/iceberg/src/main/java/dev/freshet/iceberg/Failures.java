package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.FILE_DOESNT_EXIST;
import static dev.freshet.error.ErrorCode.ICEBERG_SPECIFICATION_VIOLATION;
import static dev.freshet.error.ErrorCode.NETWORK_ERROR;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.S3_ERROR;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.iceberg.client.IcebergAddress;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ValidationException;
import software.amazon.awssdk.core.exception.SdkException;

/** Turns the libraries' exceptions into coded errors. */
final class Failures {
    private Failures() {}

    static <T> T translate(IcebergAddress address, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException failure) {
            throw coded(address, failure);
        }
    }

    static void run(IcebergAddress address, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException failure) {
            throw coded(address, failure);
        }
    }

    private static QueryException coded(IcebergAddress address, RuntimeException failure) {
        if (failure instanceof CommitStateUnknownException) {
            return new QueryException(
                    NETWORK_ERROR,
                    "The commit to %s may or may not have taken effect: %s"
                            .formatted(address, describe(requireNonNull(failure.getCause()))),
                    failure);
        }
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof QueryException own) {
                return own;
            }
        }
        if (failure instanceof NoSuchTableException) {
            return new QueryException(FILE_DOESNT_EXIST, "Cannot find " + address, failure);
        }
        ErrorCode code = failure instanceof SdkException
                ? S3_ERROR
                : failure instanceof RESTException
                        ? NETWORK_ERROR
                        : failure instanceof UncheckedIOException
                                ? CANNOT_OPEN_FILE
                                : failure instanceof CommitFailedException || failure instanceof ValidationException
                                        ? ABORTED
                                        : ICEBERG_SPECIFICATION_VIOLATION;
        return new QueryException(code, "Cannot use %s: %s".formatted(address, describe(failure)), failure);
    }

    private static String describe(Throwable failure) {
        Throwable cause = failure.getCause();
        if (failure instanceof UncheckedIOException && cause instanceof NoSuchFileException missing) {
            return "the file " + missing.getFile() + " does not exist";
        }
        String text = Objects.requireNonNullElse(
                failure.getMessage(), failure.getClass().getSimpleName());
        return failure instanceof RESTException && cause != null ? text + ": " + describe(cause) : text;
    }

    static QueryException unsupported(String what) {
        return new QueryException(NOT_IMPLEMENTED, what + " is not supported");
    }
}
