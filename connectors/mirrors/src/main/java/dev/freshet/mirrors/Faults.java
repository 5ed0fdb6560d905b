package dev.freshet.mirrors;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.catalog.mirror.SourceAddress;
import dev.freshet.error.QueryException;
import java.util.ArrayList;
import java.util.List;

/** What keeps a source from being mirrored, each with the statement that mends it. All are told at once. */
public final class Faults {
    private final List<String> lines = new ArrayList<>();

    public void addIf(boolean holds, String fault, String remedy) {
        if (holds) {
            lines.add("- %s: %s".formatted(fault, remedy));
        }
    }

    public void requireNone(SourceAddress address) {
        if (!lines.isEmpty()) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "The source %s is not ready to be mirrored. Run there:\n%s"
                            .formatted(address, String.join("\n", lines)));
        }
    }
}
