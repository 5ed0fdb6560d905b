package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.CANNOT_CONVERT_TYPE;

import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Addresses;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;

/** Casts to and from IPv6, which is held as a number of 128 bits. */
public final class AddressConversions {
    private static final JavaFunction PRINT =
            JavaFunction.ofText("ipv6_text", digits -> ValuePrinter.plain(Types.IPV6, new BigInteger(digits)));
    private static final JavaFunction TO_BYTES =
            JavaFunction.ofText("ipv6_bytes", digits -> ByteStrings.of(Addresses.bytes(new BigInteger(digits))));
    private static final JavaFunction FROM_BYTES =
            JavaFunction.ofText("ipv6_of_bytes", bytes -> new BigInteger(1, ByteStrings.bytes(bytes)).toString());

    static final List<JavaFunction> CALLBACKS = List.of(PRINT, TO_BYTES, FROM_BYTES);

    public static final Type BYTES = new Type.FixedString(Addresses.BYTES);

    private AddressConversions() {}

    static Term print(Term address) {
        return PRINT.on(Types.STRING, Primitive.of("%s::VARCHAR", address));
    }

    public static Term toBytes(Term address) {
        return TO_BYTES.on(BYTES, Primitive.of("%s::VARCHAR", address));
    }

    /** Whether the address is one of those that stand for IPv4. */
    public static Primitive isMapped(Term address) {
        return Primitive.of("(%s >> 32) = %s", address, Addresses.MAPPED >> 32);
    }

    /** The casts that do not go by way of text. */
    static Optional<Term> between(Term term, Type to) {
        Type from = term.type();
        if (to == Types.IPV6 && from == Types.IPV4) {
            return Optional.of(
                    Term.cast(to, "%s::BIGINT + %s", term, Addresses.MAPPED).keepingNull());
        } else if (to == Types.IPV6 && from.equals(BYTES)) {
            return Optional.of(FROM_BYTES.on(to, term));
        } else if (from == Types.IPV6 && to == Types.IPV4) {
            return Optional.of(term.let(x -> Term.cast(
                    to,
                    "CASE WHEN %1 THEN (%2 - %3)::BIGINT WHEN %2 = 0 THEN 0 ELSE %4 END",
                    isMapped(x),
                    x,
                    Term.constant(Types.UINT128, BigInteger.valueOf(Addresses.MAPPED)),
                    Primitive.failure(CANNOT_CONVERT_TYPE, "No IPv4 address stands for ", print(x)))));
        }
        boolean isSameNumber =
                (from == Types.IPV6 && to.equals(Types.UINT128)) || (to == Types.IPV6 && from.equals(Types.UINT128));
        return isSameNumber ? Optional.of(term.as(to)) : Optional.empty();
    }
}
