package dev.freshet.function.json;

import dev.freshet.type.ByteStrings;
import java.math.BigInteger;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The keys and the places that lead to a value. They reach a kernel as one constant, in which each is a word of ASCII. */
final class JsonSteps {
    static final JsonSteps NONE = new JsonSteps(0);

    private final byte[] @Nullable [] keys;
    private final long[] places;

    private JsonSteps(int size) {
        keys = new byte[size][];
        places = new long[size];
    }

    /** The word for a constant, which is a key or a place. Places count from 1, or from the end if they are negative. */
    static String word(Object step) {
        return step instanceof String key ? "k" + HexFormat.of().formatHex(ByteStrings.bytes(key)) + " " : step + " ";
    }

    static JsonSteps parse(String text) {
        String[] words = text.split(" ", -1);
        JsonSteps steps = new JsonSteps(words.length - 1);
        for (int i = 0; i < steps.size(); i++) {
            if (words[i].startsWith("k")) {
                steps.keys[i] = HexFormat.of().parseHex(words[i], 1, words[i].length());
            } else {
                steps.places[i] = new BigInteger(words[i]).longValue();
            }
        }
        return steps;
    }

    static JsonSteps of(byte @Nullable [] key, long place) {
        JsonSteps steps = new JsonSteps(1);
        steps.keys[0] = key;
        steps.places[0] = place;
        return steps;
    }

    int size() {
        return places.length;
    }

    byte @Nullable [] key(int level) {
        return keys[level];
    }

    /** A key has the place 0, which no child has. */
    long place(int level) {
        return places[level];
    }
}
