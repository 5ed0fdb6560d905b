package dev.freshet.catalog;

import org.jspecify.annotations.Nullable;

/** The stored state of a refreshable view. The components' names are the stored format. */
public record Runs(Timing timing, @Nullable RunResult result) {
    public static final Runs NONE = new Runs(Timing.NEW, null);
}
