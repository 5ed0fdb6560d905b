package dev.freshet.function.primitive;

import org.jspecify.annotations.Nullable;

/** A value known before the query runs, which may be NULL. */
public record Constant(@Nullable Object value) {}
