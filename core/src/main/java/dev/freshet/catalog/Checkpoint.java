package dev.freshet.catalog;

import java.util.Collections;
import java.util.List;
import java.util.SortedMap;

/**
 * What a managed view's storage holds. The components' names are the stored format.
 *
 * @param fingerprint identifies how the view was compiled, down to the ids of its tables and columns
 * @param sources gives, by the id of a table or a view, the versions that the storage reflects
 * @param takenAt is when those versions were current, in milliseconds since 1970
 * @param replacedRows counts for each stage the rows that were deleted, or written out of order, since it was last compacted
 * @param exposed are the numbers of the stages that keep their removed rows for other views and for streams
 */
public record Checkpoint(
        String fingerprint,
        SortedMap<Long, TableVersion> sources,
        List<Long> stageRows,
        long takenAt,
        List<Long> replacedRows,
        List<Integer> exposed) {

    public Checkpoint withFingerprint(String other) {
        return new Checkpoint(other, sources, stageRows, takenAt, replacedRows, exposed);
    }

    public Checkpoint compacted() {
        return new Checkpoint(
                fingerprint, sources, stageRows, takenAt, Collections.nCopies(stageRows.size(), 0L), exposed);
    }
}
