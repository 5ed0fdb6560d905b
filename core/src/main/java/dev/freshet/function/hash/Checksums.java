package dev.freshet.function.hash;

import dev.freshet.function.Functions;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;

/** Checksums, and the hash codes of other systems. */
public final class Checksums {
    private Checksums() {}

    public static void declare(Functions.Registry table) {
        ofBytes(table, "CRC32IEEE", Types.UINT32, bytes -> crc(bytes, 0xEDB88320L))
                .anyCase();
        ofBytes(table, "CRC64", Types.UINT64, bytes -> crc(bytes, 0xC96C5795D7870F42L))
                .anyCase();
        ofBytes(table, "hiveHash", Types.INT32, bytes -> polynomial(bytes) & Integer.MAX_VALUE);
        JavaFunction ofText = table.register(JavaFunction.of("java_hash", Long.class, List.of(String.class), a ->
                (long) polynomial(ByteStrings.bytes((String) a[0]))));
        table.scalar("javaHash", 1).is(call -> {
            if (Types.isString(call.type(0))) {
                return ofText.on(Types.INT32, call.get(0));
            }
            Term number = call.get(
                    0,
                    type -> type instanceof Type.Int integer && integer.signed() && integer.bits() <= Long.SIZE,
                    "a String, or an integer with a sign");
            return Casts.to(
                    number.type().equals(Types.INT64) ? Term.of(Types.INT64, "xor($1, $1 >> 32)") : number,
                    Types.INT32);
        });
    }

    private static ScalarFunction ofBytes(
            Functions.Registry table, String name, Type type, ToLongFunction<byte[]> body) {
        JavaFunction function = table.register(JavaFunction.of(
                name.toLowerCase(Locale.ROOT),
                Long.class,
                List.of(String.class),
                a -> body.applyAsLong(ByteStrings.bytes((String) a[0]))));
        return table.scalar(name, 1).is(call -> Casts.to(function.on(Types.INT64, call.string(0)), type));
    }

    /** A cyclic redundancy check that starts from zero and inverts nothing. */
    private static long crc(byte[] bytes, long polynomial) {
        long rest = 0;
        for (byte each : bytes) {
            rest ^= each & 0xFF;
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                rest = (rest >>> 1) ^ (-(rest & 1) & polynomial);
            }
        }
        return rest;
    }

    private static int polynomial(byte[] bytes) {
        int hash = 0;
        for (byte each : bytes) {
            hash = 31 * hash + each;
        }
        return hash;
    }
}
