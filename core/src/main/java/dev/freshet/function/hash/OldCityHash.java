package dev.freshet.function.hash;

import static dev.freshet.type.ByteScans.WORDS;
import static java.lang.Long.rotateRight;

/** The 64-bit CityHash of version 1.0.2. Libraries have only later versions, which give other values. */
final class OldCityHash {
    private static final long K0 = 0xc3a5c85c97cb3127L;
    private static final long K1 = 0xb492b66fbe98f273L;
    private static final long K2 = 0x9ae16a3b2f90404fL;
    private static final long K3 = 0xc949d7c7509e6557L;
    private static final long PAIR_FACTOR = 0x9ddfea08eb382d69L;

    private record Pair(long first, long second) {}

    private final byte[] bytes;
    private final int origin;
    private final int length;

    private OldCityHash(byte[] bytes, int origin, int length) {
        this.bytes = bytes;
        this.origin = origin;
        this.length = length;
    }

    static long of(byte[] data, int start, int length) {
        OldCityHash hash = new OldCityHash(data, start, length);
        if (length <= 32) {
            return length <= 16 ? hash.upTo16() : hash.upTo32();
        }
        return length <= 64 ? hash.upTo64() : hash.inBlocks();
    }

    static long ofPair(long low, long high) {
        return mix((high ^ mix((low ^ high) * PAIR_FACTOR)) * PAIR_FACTOR) * PAIR_FACTOR;
    }

    /** FarmHash's form of the same, which mixes once more. */
    static long fingerprintOfPair(long low, long high) {
        long hash = (high ^ mix((low ^ high) * PAIR_FACTOR)) * PAIR_FACTOR;
        hash = (hash ^ (hash >>> 44)) * PAIR_FACTOR;
        return (hash ^ (hash >>> 41)) * PAIR_FACTOR;
    }

    private static long mix(long value) {
        return value ^ (value >>> 47);
    }

    private long word(int offset) {
        return (long) WORDS.get(bytes, origin + offset);
    }

    private long octet(int offset) {
        return bytes[origin + offset] & 0xFFL;
    }

    private long halfWord(int offset) {
        return octet(offset) | octet(offset + 1) << 8 | octet(offset + 2) << 16 | octet(offset + 3) << 24;
    }

    private long upTo16() {
        if (length > 8) {
            long last = word(length - 8);
            return ofPair(word(0), rotateRight(last + length, length)) ^ last;
        } else if (length >= 4) {
            return ofPair(length + (halfWord(0) << 3), halfWord(length - 4));
        } else if (length == 0) {
            return K2;
        }
        long start = octet(0) + (octet(length >> 1) << 8);
        long end = length + (octet(length - 1) << 2);
        return mix((start * K2) ^ (end * K3)) * K2;
    }

    private long upTo32() {
        long first = word(0) * K1;
        long second = word(8);
        long last = word(length - 8) * K2;
        return ofPair(
                rotateRight(first - second, 43) + rotateRight(last, 30) + word(length - 16) * K0,
                first + rotateRight(second ^ K3, 20) - last + length);
    }

    private long upTo64() {
        Pair head = half(word(0) + (length + word(length - 16)) * K0, word(8), word(16), word(24));
        Pair tail = half(word(16) + word(length - 32), word(length - 24), word(length - 16), word(length - 8));
        long both = mix((head.first + tail.second) * K2 + (tail.first + head.second) * K0);
        return mix(both * K0 + head.second) * K2;
    }

    private static Pair half(long start, long second, long third, long end) {
        long sum = start + second + third;
        return new Pair(
                sum + end,
                rotateRight(start + end, 52)
                        + rotateRight(sum, 31)
                        + rotateRight(start, 37)
                        + rotateRight(start + second, 7));
    }

    /** Takes in the 32 bytes from the offset on. */
    private Pair absorb(int offset, long firstSeed, long secondSeed) {
        long start = firstSeed + word(offset);
        long sum = start + word(offset + 8) + word(offset + 16);
        long end = word(offset + 24);
        return new Pair(sum + end, rotateRight(secondSeed + start + end, 21) + rotateRight(sum, 44) + start);
    }

    private long inBlocks() {
        long y = word(length - 16) ^ K1;
        Pair front = absorb(length - 64, length, y);
        Pair back = absorb(length - 32, length * K1, K0);
        long z = (word(length - 56) ^ K0) + mix(front.second) * K1;
        long x = rotateRight(z + word(0), 39) * K1;
        y = rotateRight(y, 33) * K1;
        for (int offset = 0; offset + 64 < length; offset += 64) {
            long next = (rotateRight(x + y + front.first + word(offset + 16), 37) * K1) ^ back.second;
            y = (rotateRight(y + front.second + word(offset + 48), 42) * K1) ^ front.first;
            x = rotateRight(z ^ back.first, 33);
            z = next;
            front = absorb(offset, front.second * K1, z + back.first);
            back = absorb(offset + 32, x + back.second, y);
        }
        return ofPair(ofPair(front.first, back.first) + mix(y) * K1 + z, ofPair(front.second, back.second) + x);
    }
}
