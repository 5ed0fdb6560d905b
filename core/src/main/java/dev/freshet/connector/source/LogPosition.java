package dev.freshet.connector.source;

/**
 * A place in a source's log.
 *
 * @param offset only grows
 * @param origin tells this log from another that has the same offsets. It is empty if that is not known
 */
public record LogPosition(long offset, String origin) {}
