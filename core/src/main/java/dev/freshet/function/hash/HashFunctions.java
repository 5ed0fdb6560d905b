package dev.freshet.function.hash;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.function.Invocation.MANY;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.freshet.block.PackedStrings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.AddressConversions;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.JavaFunction.Unsigned;
import dev.freshet.function.primitive.Kernel;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Hashes. A value is hashed by the bytes that it has in ClickHouse's memory, and a tuple by its fields. */
public final class HashFunctions {
    /** The hash of no values at all. */
    private static final long OF_NOTHING = 0xe28dbde7fe22e41cL;

    /** The hash of a NULL inside a tuple or an array. */
    private static final long OF_NULL = 0xc58ad2da03d9a871L;

    private static final List<ValueHash> HASHES = List.of(ValueHash.values());
    private static final List<Digest> DIGESTS = List.of(Digest.values());

    /** Each of these four takes the hash's place among all hashes, or its width, as its last argument. */
    private static final JavaFunction OF_BYTES =
            JavaFunction.ofKernel("hash_bytes", Unsigned.class, List.of(String.class, Long.class), chunk -> {
                ValueHash hash = hash(chunk, 1);
                chunk.give(JavaFunction.each(chunk, (bytes, start, end) -> hash.ofBytes(bytes, start, end - start)));
            });

    private static final JavaFunction OF_NUMBER = JavaFunction.ofKernel(
            "hash_number", Unsigned.class, List.of(Unsigned.class, Long.class, Long.class), chunk -> {
                long[] numbers = chunk.longs(0);
                hash(chunk, 2).ofNumbers(numbers, (int) chunk.constantLong(1));
                chunk.give(numbers);
            });
    private static final JavaFunction COMBINE = JavaFunction.ofKernel(
            "hash_pair", Unsigned.class, List.of(Unsigned.class, Unsigned.class, Long.class), chunk -> {
                ValueHash hash = hash(chunk, 2);
                long[] earlier = chunk.longs(0);
                long[] next = chunk.longs(1);
                Arrays.setAll(next, row -> hash.combine(earlier[row], next[row]));
                chunk.give(next);
            });
    private static final JavaFunction OF_INTEGER =
            JavaFunction.ofKernel("hash_integer", Unsigned.class, List.of(Unsigned.class, Long.class), chunk -> {
                boolean isNarrow = chunk.constantLong(1) == Integer.SIZE;
                long[] numbers = chunk.longs(0);
                for (int row = 0; row < numbers.length; row++) {
                    numbers[row] = isNarrow ? ValueHash.intHash32(numbers[row]) : ValueHash.intHash64(numbers[row]);
                }
                chunk.give(numbers);
            });
    private static final JavaFunction FLOAT_BITS = JavaFunction.of(
            "float_bits",
            Long.class,
            List.of(Double.class, Long.class),
            a -> (Long) a[1] == Long.BYTES
                    ? Double.doubleToLongBits((Double) a[0])
                    : Float.floatToIntBits(((Double) a[0]).floatValue()));
    private static final JavaFunction LITTLE_ENDIAN = JavaFunction.of(
            "little_endian",
            String.class,
            List.of(String.class, Long.class),
            a -> littleEndian((String) a[0], ((Long) a[1]).intValue()));
    private static final JavaFunction DIGEST =
            JavaFunction.ofKernel("digest", String.class, List.of(String.class, Long.class), chunk -> {
                UnaryOperator<byte[]> digest =
                        DIGESTS.get((int) chunk.constantLong(1)).open();
                PackedStrings strings = chunk.strings(0);
                for (int row = 0; row < chunk.size(); row++) {
                    byte[] result = digest.apply(strings.copy(row));
                    chunk.give(row, result, 0, result.length);
                }
            });
    private static final JavaFunction CHECKSUM = JavaFunction.ofBytes("crc32", Long.class, (bytes, start, end) -> {
        CRC32 checksum = new CRC32();
        checksum.update(bytes, start, end - start);
        return checksum.getValue();
    });

    private HashFunctions() {}

    public static void declare(Functions.Registry table) {
        Stream.of(OF_BYTES, OF_NUMBER, COMBINE, OF_INTEGER, FLOAT_BITS, LITTLE_ENDIAN, DIGEST, CHECKSUM)
                .forEach(table::register);
        for (ValueHash hash : HASHES) {
            table.scalar(hash.function(), 0, MANY).is(call -> {
                Term result = fold(call, hash, null, call.arguments());
                return Casts.to(
                        result == null ? constant(hash, OF_NOTHING) : result,
                        hash.isNarrow() ? Types.UINT32 : Types.UINT64);
            });
        }
        for (Digest digest : DIGESTS) {
            table.scalar(digest.function(), 1, digest.takesValues() ? MANY : 1).is(call -> digest(call, digest));
        }
        Stream.of(Types.UINT32, Types.UINT64)
                .forEach(type -> table.scalar("intHash" + type.bits(), 1)
                        .is(call -> OF_INTEGER.on(
                                type,
                                bits(call.get(0, HashFunctions::isWhole, "an integer"), Types.UINT64),
                                number(type.bits()))));
        table.scalar("URLHash", 1, 2).is(call -> {
            Term url = call.size() == 1
                    ? call.string(0)
                    : call.call(
                            "arrayElement",
                            call.call("URLHierarchy", call.string(0)),
                            Term.of(Types.INT64, "%s + 1", Casts.to(call.integer(1), Types.INT64)));
            return call.call(
                    "cityHash64",
                    call.call(
                            "replaceRegexpOne",
                            url,
                            Term.constant(Types.STRING, "[/?#]$"),
                            Term.constant(Types.STRING, "")));
        });
        table.scalar("CRC32", 1).anyCase().is(call -> CHECKSUM.on(Types.UINT32, call.string(0)));
    }

    private static ValueHash hash(Kernel.Chunk chunk, int argument) {
        return HASHES.get((int) chunk.constantLong(argument));
    }

    private static Term number(long value) {
        return Term.constant(Types.INT64, value);
    }

    private static Term constant(ValueHash hash, long value) {
        return Term.constant(
                Types.UINT64, new BigInteger(Long.toUnsignedString(hash.isNarrow() ? value & 0xFFFFFFFFL : value)));
    }

    /** Adds the values to the hash of those before them, which is null if there were none. */
    private static @Nullable Term fold(Invocation call, ValueHash hash, @Nullable Term start, List<Term> values) {
        Term id = number(HASHES.indexOf(hash));
        BinaryOperator<Term> combine = (earlier, next) -> COMBINE.on(Types.UINT64, earlier, next, id);
        Term result = start;
        for (Term value : values) {
            Type type = value.type().plain();
            if (type instanceof Type.Tuple) {
                result = requireNonNullElse(fold(call, hash, result, value.fields()), constant(hash, OF_NOTHING));
            } else if (SqlTypes.layout(type) instanceof Type.Array array && !(type instanceof Type.AggregateState)) {
                Term length = OF_INTEGER.on(
                        Types.UINT64,
                        Primitive.of("len(%s)::UBIGINT", value),
                        number(hash.isNarrow() ? Integer.SIZE : Long.SIZE));
                Term elements = Composites.map(
                        value,
                        array.element(),
                        "element",
                        element -> requireNonNull(fold(call, hash, null, List.of(element))));
                result = Term.of(
                        Types.UINT64,
                        "list_reduce(list_prepend(%s, %s), lambda earlier, next: %s)",
                        result == null ? length : combine.apply(result, length),
                        elements,
                        combine.apply(Term.of(Types.UINT64, "earlier"), Term.of(Types.UINT64, "next")));
            } else {
                Term plain = value.as(type.base());
                Term ofNull = constant(hash, OF_NULL);
                Term own = plain.type() == Types.NOTHING
                        ? ofNull
                        : width(plain.type()) > 0
                                ? OF_NUMBER.on(Types.UINT64, bits(plain, Types.UINT64), number(width(plain.type())), id)
                                : OF_BYTES.on(Types.UINT64, asBytes(call, plain), id);
                own = type.isNullable() ? Term.of(Types.UINT64, "coalesce(%s, %s)", own, ofNull) : own;
                result = result == null ? own : combine.apply(result, own);
            }
        }
        return result;
    }

    private static Term digest(Invocation call, Digest digest) {
        Type type = new Type.FixedString(digest.length());
        UnaryOperator<Term> hash = bytes -> DIGEST.on(type, bytes, number(DIGESTS.indexOf(digest)));
        if (!digest.takesValues()) {
            return hash.apply(call.string(0));
        }
        return call.arguments().stream()
                .map(value -> hash.apply(asBytes(call, value)))
                .reduce((earlier, next) -> hash.apply(
                        Bytes.fromBlob(Term.of(Types.STRING, "(%s || %s)", Bytes.toBlob(earlier), Bytes.toBlob(next)))))
                .orElseThrow();
    }

    private static boolean isWhole(Type type) {
        return width(type) > 0 && !Types.isFloat(type);
    }

    /** The bytes of a type that is hashed as one number, and 0 for any other. */
    public static int width(Type type) {
        if (type instanceof Type.Int integer) {
            return integer.bits() > Long.SIZE ? 0 : integer.bits() / Byte.SIZE;
        } else if (type instanceof Type.Enumeration enumeration) {
            return enumeration.bits() / Byte.SIZE;
        } else if (type == Types.DATE32
                || type == Types.IPV4
                || type.equals(Types.FLOAT32)
                || type instanceof Type.DateTime) {
            return Integer.BYTES;
        }
        return type == Types.BOOL ? 1 : type == Types.DATE ? Short.BYTES : type.equals(Types.FLOAT64) ? Long.BYTES : 0;
    }

    private static Term bits(Term value, Type type) {
        Term number = Types.isFloat(value.type())
                ? FLOAT_BITS.on(Types.INT64, Casts.to(value, Types.FLOAT64), number(width(value.type())))
                : value;
        return Casts.to(number, type);
    }

    /** The value's bytes as a String. */
    public static Term asBytes(Invocation call, Term value) {
        Type type = value.type();
        Function<Object, Primitive> digits = number -> Primitive.of("replace(CAST(%s AS VARCHAR), '.', '')", number);
        if (Types.isString(type)) {
            return value;
        } else if (width(type) > 0) {
            return LITTLE_ENDIAN.on(Types.STRING, digits.apply(bits(value, Types.INT64)), number(width(type)));
        } else if (type == Types.IPV6) {
            return AddressConversions.toBytes(value);
        } else if (type instanceof Type.Int || type == Types.UUID) {
            return LITTLE_ENDIAN.on(
                    Types.STRING,
                    type == Types.UUID ? Casts.to(value, Types.STRING) : digits.apply(value),
                    number(2 * Long.BYTES));
        } else if (type instanceof Type.Decimal decimal) {
            return LITTLE_ENDIAN.on(
                    Types.STRING,
                    digits.apply(value),
                    number(decimal.width() <= 9 ? 4 : decimal.width() <= 18 ? 8 : 16));
        } else if (type instanceof Type.DateTime64 moment) {
            return LITTLE_ENDIAN.on(
                    Types.STRING, digits.apply(TimeConversions.ticks(value, moment.precision())), number(Long.BYTES));
        }
        throw new QueryException(
                NOT_IMPLEMENTED, "Function %s cannot hash a value of the type %s".formatted(call.name(), type));
    }

    /** Takes the text of an integer or of a UUID, which is two numbers with the high one first. */
    private static String littleEndian(String text, int width) {
        ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        if (text.lastIndexOf('-') > 0) {
            UUID id = UUID.fromString(text);
            bytes.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
        } else {
            BigInteger number = new BigInteger(text);
            bytes.putLong(number.longValue())
                    .putLong(number.shiftRight(Long.SIZE).longValue());
        }
        return ByteStrings.of(Arrays.copyOf(bytes.array(), width));
    }
}
