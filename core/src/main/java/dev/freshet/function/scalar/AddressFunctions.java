package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_TEXT;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.AddressConversions;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.TextConversions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Addresses;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.util.List;
import java.util.function.UnaryOperator;

/** IP addresses as numbers, as bytes and as text. */
final class AddressFunctions {
    private AddressFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("IPv4NumToString", 1)
                .anyCase("inet_ntoa")
                .is(call -> Casts.to(Casts.to(call.get(0), Types.IPV4), Types.STRING));
        table.scalar("IPv4NumToStringClassC", 1)
                .is(call -> Term.of(
                        Types.STRING,
                        "regexp_replace(%s, '\\d+$', 'xxx')",
                        Casts.to(Casts.to(call.get(0), Types.IPV4), Types.STRING)));
        table.scalar("IPv6NumToString", 1).anyCase("inet6_ntoa").is(call -> Casts.to(version6(call), Types.STRING));
        table.scalar("IPv4ToIPv6", 1).is(call -> {
            Term address = Casts.to(Casts.to(call.get(0), Types.IPV4), Types.IPV6);
            return call.type(0) == Types.IPV4 ? address : AddressConversions.toBytes(address);
        });
        parsers(table, Types.IPV4, "inet_aton", address -> address.as(Types.UINT32));
        parsers(table, Types.IPV6, "inet6_aton", AddressConversions::toBytes);
        table.scalar("isIPv4String", 1)
                .is(call -> Term.condition("%s IS NOT NULL", TextConversions.parse(call.string(0), Types.IPV4, true)));
        table.scalar("isIPv6String", 1)
                .is(call -> Term.condition(
                        "contains($1, ':') AND %s IS NOT NULL",
                        TextConversions.parse(call.string(0), Types.IPV6, true)));
        table.scalar("IPv4CIDRToRange", 2)
                .is(call -> range(Casts.to(call.get(0), Types.IPV4), Types.UINT32, call.integer(1)));
        table.scalar("IPv6CIDRToRange", 2).is(call -> range(version6(call), Types.UINT128, call.integer(1)));
        table.scalar("cutIPv6", 3)
                .is(call -> version6(call).let(address -> {
                    Term bytes = Term.of(
                            Types.INT64,
                            "CASE WHEN %s THEN %s ELSE %s END",
                            AddressConversions.isMapped(address),
                            byteCount(call, 2),
                            byteCount(call, 1));
                    return Casts.to(
                            range(address, Types.UINT128, Term.of(Types.INT64, "128 - 8 * %s", bytes))
                                    .field(0),
                            Types.STRING);
                }));
        JavaFunction inRange = table.register(JavaFunction.of(
                "ip_in_range",
                Long.class,
                List.of(String.class, String.class),
                a -> isInRange((String) a[0], (String) a[1]) ? 1L : 0L));
        table.scalar("isIPAddressInRange", 2)
                .is(call -> inRange.on(
                        Types.UINT8,
                        Casts.to(
                                call.get(
                                        0,
                                        type -> Types.isString(type) || type == Types.IPV4 || type == Types.IPV6,
                                        "an address"),
                                Types.STRING),
                        call.string(1)));
        JavaFunction bound = table.register(JavaFunction.of(
                "ip_prefix_bound", String.class, List.of(String.class, Long.class), a -> {
                    Network network = Network.of((String) a[0]);
                    return ((Long) a[1] == 0 ? network.first() : network.last()).toString();
                }));
        table.scalar("CIDRToIPv6Range", 1)
                .is(call -> Term.tuple(List.of(
                        bound.on(Types.IPV6, call.string(0), Term.constant(Types.INT64, 0L)),
                        bound.on(Types.IPV6, call.string(0), Term.constant(Types.INT64, 1L)))));
    }

    private static void parsers(Functions.Registry table, Type type, String standardName, UnaryOperator<Term> form) {
        table.scalar(type + "StringToNum", 1)
                .anyCase(standardName)
                .is(call -> form.apply(TextConversions.parse(call.string(0), type, false)));
        table.scalar(type + "StringToNumOrDefault", 1)
                .is(call -> form.apply(
                        TextConversions.parse(call.string(0), type, true).orDefault(type)));
        table.scalar(type + "StringToNumOrNull", 1).is(call -> {
            Term parsed = form.apply(TextConversions.parse(call.string(0), type, true));
            return parsed.as(parsed.type().orNull());
        });
    }

    private static Term version6(Invocation call) {
        return Casts.to(
                call.get(
                        0,
                        type -> type == Types.IPV6 || type.equals(AddressConversions.BYTES),
                        "an IPv6 or a FixedString(16)"),
                Types.IPV6);
    }

    private static long byteCount(Invocation call, int index) {
        long count = call.constantLong(index);
        if (count < 0 || count > Addresses.BYTES) {
            throw new QueryException(ARGUMENT_OUT_OF_BOUND, "An address has from 0 to 16 bytes to cut, not " + count);
        }
        return count;
    }

    /** The first and the last address that share so many leading bits with this one. */
    private static Term range(Term address, Type.Int number, Term bits) {
        Term all = Term.constant(number, number.box(number.max()));
        Term mask = Term.cast(
                number, "CASE WHEN %1 >= %2 THEN 0::%4 ELSE %3 >> %1::%4 END", bits, number.bits(), all, number);
        return address.let(x -> mask.let(free -> Term.tuple(
                List.of(Term.of(x.type(), "(%1 - (%1 & %2))", x, free), Term.of(x.type(), "(%s | %s)", x, free)))));
    }

    /** A range of addresses, with IPv4 in its mapped form. */
    private record Network(BigInteger first, BigInteger last) {
        static Network of(String text) {
            int slash = text.indexOf('/');
            int width = text.contains(":") ? 128 : 32;
            String length = slash < 0 ? Integer.toString(width) : text.substring(slash + 1);
            if (!length.matches("\\d{1,3}") || Integer.parseInt(length) > width) {
                throw notAnAddress(text);
            }
            BigInteger address = Addresses.version6(slash < 0 ? text : text.substring(0, slash))
                    .orElseThrow(() -> notAnAddress(text));
            BigInteger free =
                    BigInteger.ONE.shiftLeft(width - Integer.parseInt(length)).subtract(BigInteger.ONE);
            return new Network(address.andNot(free), address.or(free));
        }
    }

    private static boolean isInRange(String address, String range) {
        if (!range.contains("/")) {
            throw notAnAddress(range);
        }
        Network network = Network.of(range);
        BigInteger host = Addresses.version6(address).orElseThrow(() -> notAnAddress(address));
        return address.contains(":") == range.contains(":")
                && host.compareTo(network.first()) >= 0
                && host.compareTo(network.last()) <= 0;
    }

    private static QueryException notAnAddress(String text) {
        return new QueryException(CANNOT_PARSE_TEXT, Quoting.string(text) + " is no IP address or range of them");
    }
}
