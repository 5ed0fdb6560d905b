package dev.freshet.function.hash;

import static dev.freshet.type.ByteScans.WORDS;
import static java.lang.Long.rotateLeft;

/** SipHash-2-4 with a key of zeros. ClickHouse's 128 bits are the two halves of the 64-bit result, which no library gives. */
final class SipHash {
    private long v0 = 0x736f6d6570736575L;
    private long v1 = 0x646f72616e646f6dL;
    private long v2 = 0x6c7967656e657261L;
    private long v3 = 0x7465646279746573L;

    SipHash(byte[] data, int start, int length) {
        this(data, start, length, false);
    }

    /** @param isWide asks for the first half of the algorithm's own 128-bit result */
    private SipHash(byte[] data, int start, int length, boolean isWide) {
        v1 ^= isWide ? 0xEE : 0;
        int tail = start + length / Long.BYTES * Long.BYTES;
        for (int at = start; at < tail; at += Long.BYTES) {
            absorb((long) WORDS.get(data, at));
        }
        long last = (long) length << (Long.SIZE - Byte.SIZE);
        for (int at = tail; at < start + length; at++) {
            last |= (data[at] & 0xFFL) << (Byte.SIZE * (at - tail));
        }
        absorb(last);
        v2 ^= isWide ? 0xEE : 0xFF;
        rounds(4);
    }

    /** The 128 bits that the algorithm's authors define. */
    static byte[] reference(byte[] data) {
        SipHash state = new SipHash(data, 0, data.length, true);
        long first = state.low() ^ state.high();
        state.v1 ^= 0xDD;
        state.rounds(4);
        return ValueHash.bytes(first, state.low() ^ state.high());
    }

    long low() {
        return v0 ^ v1;
    }

    long high() {
        return v2 ^ v3;
    }

    private void absorb(long word) {
        v3 ^= word;
        rounds(2);
        v0 ^= word;
    }

    private void rounds(int count) {
        for (int round = 0; round < count; round++) {
            v0 += v1;
            v1 = rotateLeft(v1, 13) ^ v0;
            v2 += v3;
            v3 = rotateLeft(v3, 16) ^ v2;
            v0 = rotateLeft(v0, 32) + v3;
            v3 = rotateLeft(v3, 21) ^ v0;
            v2 += v1;
            v1 = rotateLeft(v1, 17) ^ v2;
            v2 = rotateLeft(v2, 32);
        }
    }
}
