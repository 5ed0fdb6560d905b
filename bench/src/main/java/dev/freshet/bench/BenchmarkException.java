package dev.freshet.bench;

/** Something that makes the run worthless: a failed statement, a server that is gone, or answers that differ. */
final class BenchmarkException extends RuntimeException {
    BenchmarkException(String message) {
        super(message);
    }

    BenchmarkException(String message, Exception cause) {
        super(message + ": " + cause, cause);
    }
}
