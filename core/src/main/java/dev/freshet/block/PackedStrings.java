package dev.freshet.block;

import dev.freshet.type.ByteStrings;
import java.util.Arrays;

/** Strings that lie end to end in one array, so that reading them makes no object for each. Nobody changes the arrays. */
@SuppressWarnings("ArrayRecordComponent")
public record PackedStrings(byte[] bytes, int[] offsets) {
    public int start(int row) {
        return offsets[row];
    }

    public int end(int row) {
        return offsets[row + 1];
    }

    public byte[] copy(int row) {
        return Arrays.copyOfRange(bytes, start(row), end(row));
    }

    /** The value as {@link ByteStrings} has it. */
    public String get(int row) {
        return ByteStrings.of(bytes, start(row), end(row) - start(row));
    }
}
