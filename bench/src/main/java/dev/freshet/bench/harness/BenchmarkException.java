package dev.freshet.bench.harness;

/** Something that makes the run worthless: a failed statement, a server that is gone, or answers that differ. */
public final class BenchmarkException extends RuntimeException {
    public BenchmarkException(String message) {
        super(message);
    }

    public BenchmarkException(String message, Exception cause) {
        super(message + ": " + cause, cause);
    }
}
