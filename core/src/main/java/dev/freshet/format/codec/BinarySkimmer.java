package dev.freshet.format.codec;

import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;

/** Finds where a value of RowBinary ends without decoding it, so that whole rows can be handed to another thread. */
@FunctionalInterface
public interface BinarySkimmer {
    /** The value does not end before the limit, or is one that only its decoder can judge. */
    int UNKNOWN = -1;

    /** The place after the value that starts at a place up to the limit, or {@link #UNKNOWN}. */
    int after(byte[] bytes, int start, int limit);

    /** It follows {@link BinaryDecoder#rowBinary}. */
    static BinarySkimmer of(Type given) {
        Type type = BinaryTypes.layout(given.plain());
        if (type instanceof Type.OrNull nullable) {
            return flagged(of(nullable.inner()));
        } else if (type instanceof Type.Array array) {
            return array(of(array.element()));
        } else if (type instanceof Type.Tuple tuple) {
            return all(tuple.fields().stream().map(BinarySkimmer::of).toList());
        } else if (type == Types.STRING) {
            return BinarySkimmer::afterString;
        } else if (type == Types.NOTHING || type instanceof Type.Json) {
            return (bytes, start, limit) -> UNKNOWN;
        }
        int width = BinaryTypes.width(type);
        return (bytes, start, limit) -> width <= limit - start ? start + width : UNKNOWN;
    }

    /** A byte that is 1 in place of the value, or else 0 before it. */
    static BinarySkimmer flagged(BinarySkimmer value) {
        return (bytes, start, limit) -> start == limit || (bytes[start] & ~1) != 0
                ? UNKNOWN
                : bytes[start] == 1 ? start + 1 : value.after(bytes, start + 1, limit);
    }

    /** One value after the other. */
    static BinarySkimmer all(List<BinarySkimmer> values) {
        BinarySkimmer[] parts = values.toArray(BinarySkimmer[]::new);
        return (bytes, start, limit) -> {
            int at = start;
            for (int i = 0; i < parts.length && at != UNKNOWN; i++) {
                at = parts[i].after(bytes, at, limit);
            }
            return at;
        };
    }

    private static BinarySkimmer array(BinarySkimmer element) {
        return (bytes, start, limit) -> {
            int at = afterLength(bytes, start, limit);
            for (int left = at == UNKNOWN ? 0 : length(bytes, start, at); left > 0 && at != UNKNOWN; left--) {
                at = element.after(bytes, at, limit);
            }
            return at;
        };
    }

    private static int afterString(byte[] bytes, int start, int limit) {
        int at = afterLength(bytes, start, limit);
        int end = at == UNKNOWN ? UNKNOWN : at + length(bytes, start, at);
        return end <= limit ? end : UNKNOWN;
    }

    /** Three bytes hold any length that could lie within the limit. */
    private static int afterLength(byte[] bytes, int start, int limit) {
        for (int at = start; at < Math.min(limit, start + 3); at++) {
            if (bytes[at] >= 0) {
                return at + 1;
            }
        }
        return UNKNOWN;
    }

    private static int length(byte[] bytes, int start, int end) {
        int length = 0;
        for (int at = end - 1; at >= start; at--) {
            length = length << 7 | (bytes[at] & 0x7F);
        }
        return length;
    }
}
