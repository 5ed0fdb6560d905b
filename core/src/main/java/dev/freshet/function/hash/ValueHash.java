package dev.freshet.function.hash;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;
import net.openhft.hashing.LongHashFunction;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.MurmurHash2;
import org.apache.commons.codec.digest.MurmurHash3;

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

    long ofBytes(byte[] data, int start, int length) {
        return switch (this) {
            case CITY_64 -> OldCityHash.of(data, start, length);
            case FARM_64 -> LongHashFunction.farmNa().hashBytes(data, start, length);
            case SIP_64 -> {
                SipHash halves = new SipHash(data, start, length);
                yield halves.low() ^ halves.high();
            }
            case XX_32 -> Integer.toUnsignedLong(Xx32.HASH.hash(data, start, length, 0));
            case XX_64 -> LongHashFunction.xx().hashBytes(data, start, length);
            case XX_3 -> LongHashFunction.xx3().hashBytes(data, start, length);
            case MURMUR3_32 -> Integer.toUnsignedLong(MurmurHash3.hash32x86(data, start, length, 0));
            case MURMUR3_64 -> {
                long[] halves = MurmurHash3.hash128x64(data, start, length, 0);
                yield halves[0] ^ halves[1];
            }
            case HALF_MD5 ->
                ByteBuffer.wrap(DigestUtils.md5(Arrays.copyOfRange(data, start, start + length)))
                        .getLong();
            case MURMUR2_32 ->
                Integer.toUnsignedLong(MurmurHash2.hash32(Arrays.copyOfRange(data, start, start + length), length, 0));
            case MURMUR2_64 -> MurmurHash2.hash64(Arrays.copyOfRange(data, start, start + length), length, 0);
        };
    }

    /** Its library is loaded when the hash is first used. */
    private static final class Xx32 {
        static final XXHash32 HASH = XXHashFactory.safeInstance().hash32();
    }

    /** Replaces numbers that have so many bytes by their hashes. */
    void ofNumbers(long[] numbers, int width) {
        long mask = -1L >>> (Long.SIZE - Byte.SIZE * width);
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = this == CITY_64 || this == FARM_64
                    ? intHash64(numbers[i] & mask)
                    : ofBytes(bytes.putLong(0, numbers[i]).array(), 0, width);
        }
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
            case SIP_64, HALF_MD5 -> ofBytes(bytes(earlier, next), 0, 2 * Long.BYTES);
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
