package dev.freshet.type;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class EngineStringsTest {
    /** The bytes at which UTF-8's rules change. */
    private static final byte[] EDGES =
            HexFormat.of().parseHex("002041427f808f909fa0bebfc0c1c2c3dfe0e1edeeeff0f1f4f4f5ff");

    private final Random random = new Random(1);

    private byte[] draw() {
        byte[] bytes = new byte[random.nextInt(7)];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = EDGES[random.nextInt(EDGES.length)];
        }
        if (bytes.length >= 4 && random.nextInt(8) == 0) {
            System.arraycopy(EngineStrings.MARK.getBytes(UTF_8), 0, bytes, random.nextInt(bytes.length - 3), 4);
        }
        return bytes;
    }

    private static byte[] stored(byte[] bytes) {
        return EngineStrings.encode(ByteStrings.of(bytes)).getBytes(UTF_8);
    }

    @Test
    void anyBytesAreStoredAsTextAndComeBack() {
        for (int i = 0; i < 50_000; i++) {
            byte[] bytes = draw();
            String stored = new String(stored(bytes), UTF_8);

            assertThat(ByteStrings.bytes(EngineStrings.decode(stored))).isEqualTo(bytes);
            assertThat(EngineStrings.isPlain(bytes, 0, bytes.length)).isEqualTo(Arrays.equals(stored(bytes), bytes));
        }
    }

    @Test
    void storedFormsSortAsTheirBytes() {
        for (int i = 0; i < 100_000; i++) {
            byte[] left = draw();
            byte[] right = draw();
            System.arraycopy(left, 0, right, 0, random.nextInt(Math.min(left.length, right.length) + 1));
            int order = Integer.signum(Arrays.compareUnsigned(left, right));

            assertThat(Integer.signum(Arrays.compareUnsigned(stored(left), stored(right))))
                    .isEqualTo(order);
            assertThat(Integer.signum(ByteStrings.compare(ByteStrings.of(left), ByteStrings.of(right))))
                    .isEqualTo(order);
        }
    }
}
