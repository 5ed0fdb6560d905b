package dev.freshet.function.hash;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import net.openhft.hashing.LongHashFunction;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.MurmurHash2;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.commons.codec.digest.XXHash32;

/** The hashes that take any number of values of any type, and give a number. One of 32 bits is in the low half of a long. */
enum ValueHash {
    CITY_64("cityHash64"),
    FARM_64("farmFingerprint64"),
    SIP_64("sipHash64"),
    HALF_MD5("halfMD5"),
    XX_32("xxHash32"),
    XX_64("xxHash64"),
    XX_3("xxh3"),
    MURMUR2_32("murmurHash2_32"),
    MURMUR2_64("murmurHash2_64"),
    MURMUR3_32("murmurHash3_32"),
    MURMUR3_64("murmurHash3_64");

    private final String function;

    ValueHash(String function) {
        this.function = function;
    }

    String function() {
        return function;
    }

    boolean isNarrow() {
        return function.endsWith("32");
    }

    long ofBytes(byte[] data) {
        return switch (this) {
            case CITY_64 -> OldCityHash.of(data);
            case FARM_64 -> LongHashFunction.farmNa().hashBytes(data);
            case SIP_64 -> {
                SipHash halves = new SipHash(data);
                yield halves.low() ^ halves.high();
            }
            case HALF_MD5 -> ByteBuffer.wrap(DigestUtils.md5(data)).getLong();
            case XX_32 -> {
                XXHash32 hash = new XXHash32();
                hash.update(data);
                yield hash.getValue();
            }
            case XX_64 -> LongHashFunction.xx().hashBytes(data);
            case XX_3 -> LongHashFunction.xx3().hashBytes(data);
            case MURMUR2_32 -> Integer.toUnsignedLong(MurmurHash2.hash32(data, data.length, 0));
            case MURMUR2_64 -> MurmurHash2.hash64(data, data.length, 0);
            case MURMUR3_32 -> Integer.toUnsignedLong(MurmurHash3.hash32x86(data));
            case MURMUR3_64 -> {
                long[] halves = MurmurHash3.hash128x64(data);
                yield halves[0] ^ halves[1];
            }
        };
    }

    /** The hash of a number that has so many bytes. */
    long ofNumber(long bits, int width) {
        return this == CITY_64 || this == FARM_64
                ? intHash64(width == Long.BYTES ? bits : bits & ((1L << (Byte.SIZE * width)) - 1))
                : ofBytes(Arrays.copyOf(bytes(bits, 0), width));
    }

    /** What an array adds ahead of its elements. */
    long ofLength(long length) {
        return isNarrow() ? intHash32(length) : intHash64(length);
    }

    /** The hash of the values so far, and then of one more. */
    long combine(long earlier, long next) {
        return switch (this) {
            case CITY_64, XX_64, XX_3 -> OldCityHash.ofPair(earlier, next);
            case FARM_64 -> OldCityHash.fingerprintOfPair(earlier, next);
            case SIP_64, HALF_MD5 -> ofBytes(bytes(earlier, next));
            default -> ofLength(earlier) ^ next;
        };
    }

    static byte[] bytes(long low, long high) {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(low)
                .putLong(high)
                .array();
    }

    static long intHash64(long value) {
        long hash = value ^ 0x4CF2D2BAAE6DA887L;
        hash = (hash ^ (hash >>> 33)) * 0xff51afd7ed558ccdL;
        hash = (hash ^ (hash >>> 33)) * 0xc4ceb9fe1a85ec53L;
        return hash ^ (hash >>> 33);
    }

    static long intHash32(long value) {
        long hash = value ^ 0x75D9543DE018BF45L;
        hash = ~hash + (hash << 18);
        hash = (hash ^ Long.rotateRight(hash, 31)) * 21;
        hash ^= Long.rotateRight(hash, 11);
        hash += hash << 6;
        return (hash ^ Long.rotateRight(hash, 22)) & 0xFFFFFFFFL;
    }
}
