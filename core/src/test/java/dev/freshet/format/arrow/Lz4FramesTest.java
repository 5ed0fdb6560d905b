package dev.freshet.format.arrow;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class Lz4FramesTest {
    /** A block that is stored as it is, and one that repeats it with an overlap and a long length. */
    private static final byte[] FRAME =
            HexFormat.of().parseHex("04224d184040c0" + "03000080616263" + "060000000f0300021021" + "00000000");

    private static final String TEXT = "abc".repeat(8) + "!";

    @Test
    void aBlockMayRepeatTheBlockBeforeIt() {
        byte[] target = new byte[TEXT.length()];

        assertThat(Lz4Frames.decode(FRAME, target)).isTrue();
        assertThat(new String(target, US_ASCII)).isEqualTo(TEXT);
    }

    @Test
    void damageIsDeclined() {
        assertThat(Lz4Frames.decode(FRAME, new byte[TEXT.length() - 1])).isFalse();
        assertThat(Lz4Frames.decode(FRAME, new byte[TEXT.length() + 1])).isFalse();
        for (int length = 0; length < FRAME.length; length++) {
            assertThat(Lz4Frames.decode(Arrays.copyOf(FRAME, length), new byte[TEXT.length()]))
                    .isFalse();
        }
        for (byte distance : new byte[] {0, 4}) {
            byte[] frame = FRAME.clone();
            frame[19] = distance;
            assertThat(Lz4Frames.decode(frame, new byte[TEXT.length()])).isFalse();
        }
    }
}
