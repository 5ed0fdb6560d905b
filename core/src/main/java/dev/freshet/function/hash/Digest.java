package dev.freshet.function.hash;

import java.util.function.UnaryOperator;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.MurmurHash3;

/** The hashes that give a FixedString. */
enum Digest {
    MD5("MD5", 16),
    SHA_1("SHA1", 20),
    SHA_224("SHA224", 28),
    SHA_256("SHA256", 32),
    SHA_384("SHA384", 48),
    SHA_512("SHA512", 64),
    SHA_512_256("SHA512_256", 32),
    SIP_128("sipHash128", 16),
    MURMUR3_128("murmurHash3_128", 16),
    SIP_128_REFERENCE("sipHash128Reference", 16);

    private final String function;
    private final int length;

    Digest(String function, int length) {
        this.function = function;
        this.length = length;
    }

    String function() {
        return function;
    }

    int length() {
        return length;
    }

    /** Whether it takes several values, and numbers too. */
    boolean takesValues() {
        return this == SIP_128 || this == SIP_128_REFERENCE || this == MURMUR3_128;
    }

    /** The function, for one thread. */
    UnaryOperator<byte[]> open() {
        return switch (this) {
            case SIP_128 ->
                data -> {
                    SipHash halves = new SipHash(data, 0, data.length);
                    return ValueHash.bytes(halves.low(), halves.high());
                };
            case SIP_128_REFERENCE -> SipHash::reference;
            case MURMUR3_128 ->
                data -> {
                    long[] halves = MurmurHash3.hash128x64(data);
                    return ValueHash.bytes(halves[0], halves[1]);
                };
            case SHA_512_256 -> DigestUtils.getSha512_256Digest()::digest;
            default -> DigestUtils.getDigest(name().replace('_', '-'))::digest;
        };
    }
}
