package dev.freshet.catalog;

import java.util.Map;

/**
 * One attempt at a refresh. The components' names are the stored format.
 *
 * @param startMicros counts from 1970
 * @param sourceVersions is keyed by the sources' names
 */
public record RefreshRecord(
        QualifiedName view,
        long startMicros,
        long millis,
        String strategy,
        String reason,
        long readRows,
        long writtenRows,
        String exception,
        Map<String, Long> sourceVersions) {}
