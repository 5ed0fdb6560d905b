package dev.freshet.catalog;

import java.util.List;
import java.util.SortedMap;

/**
 * What a managed view's storage holds.
 *
 * @param fingerprint identifies how the view was compiled, down to the ids of its tables and columns
 * @param sources gives, by table id, the versions that the storage reflects
 * @param takenAt is when those versions were current, in milliseconds since 1970
 */
public record Checkpoint(
        String fingerprint, SortedMap<Long, TableVersion> sources, List<Long> stageRows, long takenAt) {}
