package dev.freshet.server.serving;

import java.time.Duration;

/** A session that outlasts a request. With {@code mustExist}, one that has expired is an error, and does not start afresh. */
public record NamedSession(String id, Duration timeout, boolean mustExist) {}
