package dev.freshet.function.text;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.TOO_LARGE_STRING_SIZE;
import static dev.freshet.function.Invocation.MANY;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.CastCallbacks;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.hash.HashFunctions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.codec.binary.Base32;
import org.jspecify.annotations.Nullable;

/** Functions of the bytes that a value has in ClickHouse's memory, and further ways to spell bytes as text. */
public final class BinaryFunctions {
    private static final String BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

    /** Base 58 takes quadratic time. */
    private static final int MAX_BASE58_LENGTH = 10_000;

    private static final JavaFunction FROM_BYTES = JavaFunction.of(
            "from_bytes",
            String.class,
            List.of(String.class, String.class),
            a -> fromBytes(ByteStrings.bytes((String) a[0]), CastCallbacks.type((String) a[1])));

    private BinaryFunctions() {}

    public static void declare(Functions.Registry table) {
        table.register(FROM_BYTES);
        table.scalar("reinterpret", 2).is(call -> reinterpret(call, Parser.type(call.constantString(1))));
        Stream.concat(
                        IntStream.of(8, 16, 32, 64, 128)
                                .boxed()
                                .flatMap(bits -> Stream.of(new Type.Int(bits, true), new Type.Int(bits, false))),
                        Stream.of(Types.FLOAT32, Types.FLOAT64, Types.DATE, Types.DATE_TIME, Types.UUID, Types.STRING))
                .forEach(type -> table.scalar("reinterpretAs" + type, 1).is(call -> reinterpret(call, type)));
        table.scalar("reinterpretAsFixedString", 1)
                .is(call -> bytes(call)
                        .as(new Type.FixedString(
                                size(call.type(0)).orElseThrow(() -> call.illegal(0, "a value of a fixed size")))));
        table.scalar("byteSize", 1, MANY)
                .seesNulls()
                .is(call -> Term.cast(Types.UINT64, Operator.ADD.of(call.each(i -> byteSize(call, call.get(i))))));
        table.scalar("byteSwap", 1)
                .anyCase()
                .is(call -> read(
                        call.call("reverse", HashFunctions.asBytes(call, call.integer(0))), Types.asInt(call.type(0))));
        table.scalar("char", 1, MANY)
                .anyCase()
                .is(call -> Term.of(
                        Types.STRING,
                        "freshet_from_hex(%s)",
                        Operator.CONCAT.of(call.each(
                                i -> Primitive.of("lpad(hex(%s), 2, '0')", Casts.to(call.number(i), Types.UINT8))))));
        table.scalar("ascii", 1).anyCase().is(call -> Casts.to(read(call.string(0), Types.UINT8), Types.INT32));
        table.scalar("bin", 1)
                .anyCase()
                .is(call -> Term.of(
                        Types.STRING,
                        "let(digits, %s, CASE WHEN digits = '' THEN '' ELSE unhex(digits)::BITSTRING::VARCHAR END)",
                        call.call("hex", call.get(0))));
        table.scalar("unbin", 1)
                .anyCase()
                .is(call -> Term.of(
                        Types.STRING,
                        "CASE WHEN regexp_full_match(%s, '[01]*') THEN freshet_from_hex(hex(unbin($1))) ELSE %s END",
                        call.string(0),
                        Primitive.failure(INCORRECT_DATA, "The text is not binary: ", Primitive.Argument.FIRST)));
        table.scalar("UUIDStringToNum", 1).is(call -> call.call("UUIDToNum", Casts.to(call.string(0), Types.UUID)));
        table.scalar("UUIDToNum", 1)
                .is(call -> Term.of(
                        new Type.FixedString(16),
                        "freshet_from_hex(replace(%s::VARCHAR, '-', ''))",
                        call.get(0, Types.UUID::equals, "a UUID")));
        table.scalar("UUIDNumToString", 1)
                .is(call -> Term.of(
                        Types.STRING,
                        "%s::UUID::VARCHAR",
                        call.call("hex", call.get(0, new Type.FixedString(16)::equals, "a FixedString(16)"))));
        table.scalar("MACNumToString", 1)
                .is(call -> Term.of(
                        Types.STRING,
                        "ltrim(regexp_replace(right(lpad(hex(%s), 16, '0'), 12), '..', ':\\0', 'g'), ':')",
                        call.get(0, Types.UINT64::equals, "a UInt64")));
        Map.of("Num", "^(\\w\\w(?:.\\w\\w){5})$", "OUI", "^(\\w\\w(?:.\\w\\w){2})(?:.\\w\\w){0,3}$")
                .forEach((part, pattern) -> table.scalar("MACStringTo" + part, 1)
                        .is(call -> Term.of(
                                Types.UINT64,
                                "coalesce(TRY_CAST('0x' || regexp_replace(regexp_extract(%s, %s, 1), '(..).?', '\\1', 'g') AS UBIGINT), 0::UBIGINT)",
                                call.string(0),
                                pattern)));
        encoding(
                table,
                "Base32",
                new Base32()::encodeAsString,
                text -> text.matches("(?i)[A-Z2-7]*=*") && text.length() % 8 == 0 ? new Base32().decode(text) : null);
        encoding(table, "Base58", BinaryFunctions::toBase58, BinaryFunctions::fromBase58);
        encoding(
                table,
                "Base64URL",
                Base64.getUrlEncoder().withoutPadding()::encodeToString,
                text -> text.matches("[\\w+/-]*={0,2}") && text.replace("=", "").length() % 4 != 1
                        ? Base64.getUrlDecoder()
                                .decode(text.replace("=", "").replace('+', '-').replace('/', '_'))
                        : null);
    }

    /** Declares the functions that encode, decode and try to decode. The decoder gives null for a bad text. */
    private static void encoding(
            Functions.Registry table,
            String name,
            Function<byte[], String> encoder,
            Function<String, byte @Nullable []> decoder) {
        String lower = "b" + name.substring(1);
        JavaFunction encode =
                table.register(JavaFunction.ofText("to_" + lower, text -> encoder.apply(ByteStrings.bytes(text))));
        JavaFunction decode = table.register(JavaFunction.of(
                "from_" + lower,
                String.class,
                List.of(String.class),
                a -> Optional.ofNullable(decoder.apply((String) a[0]))
                        .map(ByteStrings::of)
                        .orElse(null)));
        table.scalar(lower + "Encode", 1).is(call -> encode.on(Types.STRING, call.string(0)));
        table.scalar("try" + name + "Decode", 1)
                .is(call -> decode.on(Types.STRING, call.string(0)).orDefault(Types.STRING));
        table.scalar(lower + "Decode", 1)
                .is(call -> Term.of(
                        Types.STRING,
                        "coalesce(%s, %s)",
                        decode.on(Types.STRING, call.string(0)),
                        Primitive.failure(INCORRECT_DATA, "The text is not " + name + ": ", Primitive.Argument.FIRST)));
    }

    private static void requireShort(int length) {
        if (length > MAX_BASE58_LENGTH) {
            throw new QueryException(TOO_LARGE_STRING_SIZE, "Base58 takes at most " + MAX_BASE58_LENGTH + " bytes");
        }
    }

    private static String toBase58(byte[] bytes) {
        requireShort(bytes.length);
        StringBuilder digits = new StringBuilder();
        BigInteger base = BigInteger.valueOf(BASE58.length());
        for (BigInteger rest = new BigInteger(1, bytes); rest.signum() > 0; rest = rest.divide(base)) {
            digits.append(BASE58.charAt(rest.mod(base).intValue()));
        }
        for (int i = 0; i < bytes.length && bytes[i] == 0; i++) {
            digits.append(BASE58.charAt(0));
        }
        return digits.reverse().toString();
    }

    private static byte @Nullable [] fromBase58(String text) {
        requireShort(text.length());
        BigInteger number = BigInteger.ZERO;
        int zeros = 0;
        for (int i = 0; i < text.length(); i++) {
            int digit = BASE58.indexOf(text.charAt(i));
            if (digit < 0) {
                return null;
            }
            number = number.multiply(BigInteger.valueOf(BASE58.length())).add(BigInteger.valueOf(digit));
            zeros += number.signum() == 0 ? 1 : 0;
        }
        byte[] signed = number.toByteArray();
        int length = (number.bitLength() + 7) / 8;
        byte[] bytes = new byte[zeros + length];
        System.arraycopy(signed, signed.length - length, bytes, zeros, length);
        return bytes;
    }

    /** The bytes that each value of the type takes, if that is fixed. */
    static Optional<Integer> size(Type type) {
        if (type instanceof Type.FixedString fixed) {
            return Optional.of(fixed.length());
        } else if (type instanceof Type.Int integer) {
            return Optional.of(integer.bits() / Byte.SIZE);
        } else if (type instanceof Type.Decimal decimal) {
            return Optional.of(decimal.width() <= 9 ? 4 : decimal.width() <= 18 ? 8 : 16);
        } else if (type instanceof Type.DateTime64) {
            return Optional.of(Long.BYTES);
        }
        return type == Types.UUID || type == Types.IPV6
                ? Optional.of(16)
                : Optional.of(HashFunctions.width(type)).filter(width -> width > 0);
    }

    /** A string and an array also take 8 bytes for their ends, and a Nullable one byte. A type that only Freshet lays out counts by its text. */
    private static Primitive byteSize(Invocation call, Term value) {
        Type type = value.type().base() instanceof Type.Mapping map
                ? map.entries()
                : value.type().base();
        Primitive own;
        if (type instanceof Type.Array array) {
            own = Primitive.of(
                    "8 + coalesce(list_sum(list_transform(%s, lambda sized: %s)), 0)",
                    value, byteSize(call, Term.of(array.element(), "sized")));
        } else if (type instanceof Type.Tuple) {
            own = Operator.ADD.of(
                    0,
                    value.fields().stream().map(field -> byteSize(call, field)).toList());
        } else if (type == Types.STRING) {
            own = Primitive.of("8 + coalesce(%s, 0)", call.call("length", value));
        } else {
            own = (type == Types.NOTHING ? Optional.of(0) : size(type))
                    .map(size -> Primitive.of("%s::BIGINT", size))
                    .orElseGet(() -> Primitive.of("coalesce(strlen(%s::VARCHAR), 0)", value));
        }
        return value.type().isNullable() ? Operator.ADD.of(own, 1) : own;
    }

    private static Term bytes(Invocation call) {
        return HashFunctions.asBytes(
                        call,
                        call.get(
                                0,
                                type -> type == Types.STRING || size(type).isPresent(),
                                "a String or a value of a fixed size"))
                .as(Types.STRING);
    }

    private static Term reinterpret(Invocation call, Type type) {
        if (type == Types.STRING) {
            return call.type(0) == Types.STRING
                    ? call.get(0)
                    : call.call("trimRight", bytes(call), Term.constant(Types.STRING, "\0"));
        }
        if (Types.isInteger(call.type(0)) && type instanceof Type.Int) {
            Type.Int own = Types.asInt(call.type(0));
            return own.bits() > Long.SIZE
                    ? read(bytes(call), type)
                    : Casts.to(Casts.to(call.get(0), new Type.Int(own.bits(), false)), type);
        }
        if (!(type instanceof Type.Int
                || type instanceof Type.Floating
                || type == Types.DATE
                || type instanceof Type.DateTime
                || type == Types.UUID)) {
            throw new QueryException(NOT_IMPLEMENTED, "A value cannot be reinterpreted as " + type);
        }
        return Types.isTemporal(type)
                ? Casts.to(read(bytes(call), type == Types.DATE ? Types.UINT16 : Types.UINT32), type)
                : read(bytes(call), type);
    }

    private static Term read(Term bytes, Type type) {
        return type instanceof Type.Int integer && integer.bits() <= Long.SIZE
                ? Casts.to(TextKernels.FIRST_WORD.on(Types.UINT64, bytes), type)
                : FROM_BYTES.on(type, bytes, type.toString());
    }

    /** Reads a little-endian value, and gives it as DuckDB's text. Missing bytes are zeros. */
    private static String fromBytes(byte[] bytes, Type type) {
        ByteBuffer buffer =
                ByteBuffer.wrap(Arrays.copyOf(bytes, 2 * Long.BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        if (type instanceof Type.Floating floating) {
            return floating.bits() == Float.SIZE
                    ? Float.toString(buffer.getFloat())
                    : Double.toString(buffer.getDouble());
        }
        if (!(type instanceof Type.Int integer)) {
            return new UUID(buffer.getLong(), buffer.getLong()).toString();
        }
        byte[] digits = new byte[integer.bits() / Byte.SIZE];
        for (int i = digits.length - 1; i >= 0; i--) {
            digits[i] = buffer.get();
        }
        return (integer.signed() ? new BigInteger(digits) : new BigInteger(1, digits)).toString();
    }
}
