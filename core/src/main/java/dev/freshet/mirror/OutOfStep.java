package dev.freshet.mirror;

import java.util.Set;

/** The log cannot take some tables to the source's present rows, so they must be copied again. */
final class OutOfStep extends RuntimeException {
    private final transient Set<String> tables;

    OutOfStep(Set<String> tables, String reason) {
        super(reason, null, false, false);
        this.tables = tables;
    }

    Set<String> tables() {
        return tables;
    }
}
