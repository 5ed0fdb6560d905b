package dev.freshet.catalog.mirror;

import dev.freshet.collect.Lists;
import java.math.BigInteger;
import java.util.List;

/**
 * How a mirror stands with one table of its source. The components' names are the stored format.
 *
 * @param id is that of the local table, or 0 if there is none
 * @param reason says why it was stopped or left out
 * @param signature is the source's for the table when its rows were copied. It is empty while they are yet to be copied, or copied again
 * @param copiedAt is the place in the source's log up to which that copy has the changes
 * @param parts are those of a first copy that were committed before its end, in the order of their keys
 */
public record MirroredTable(long id, Status status, String reason, String signature, long copiedAt, List<Part> parts) {
    /** The rows after the part before, up to a value of the key's first column. */
    public record Part(BigInteger upTo, String signature, long copiedAt) {}

    public enum Status {
        /** It cannot be read until it has its rows, as of the same moment as the other tables. */
        COPYING,
        FOLLOWING,
        /** It cannot be read, as it would be out of date. */
        STOPPED,
        LEFT_OUT
    }

    public static MirroredTable toCopy(long id) {
        return new MirroredTable(id, Status.COPYING, "", "", 0, List.of());
    }

    public static MirroredTable leftOut(String reason) {
        return new MirroredTable(0, Status.LEFT_OUT, reason, "", 0, List.of());
    }

    public boolean takesChanges() {
        return status == Status.COPYING || status == Status.FOLLOWING;
    }

    public MirroredTable stopped(String why) {
        return new MirroredTable(id, Status.STOPPED, why, "", 0, List.of());
    }

    public MirroredTable copied(String newSignature, long at) {
        return new MirroredTable(id, status, reason, newSignature, at, List.of());
    }

    /** The part takes the place of earlier ones from the same snapshot. */
    public MirroredTable with(Part part) {
        List<Part> earlier =
                parts.stream().filter(each -> each.copiedAt != part.copiedAt).toList();
        return new MirroredTable(id, status, reason, "", 0, Lists.concat(earlier, List.of(part)));
    }

    public MirroredTable withLastPart(String newSignature, long at) {
        return new MirroredTable(id, status, reason, newSignature, at, parts);
    }

    /** The place before which all its rows have the log's changes. */
    public long earliestCopiedAt() {
        return parts.isEmpty() ? copiedAt : parts.get(0).copiedAt;
    }

    public MirroredTable following() {
        return new MirroredTable(id, Status.FOLLOWING, reason, signature, copiedAt, List.of());
    }
}
