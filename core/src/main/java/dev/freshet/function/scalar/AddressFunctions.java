package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_TEXT;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.TextConversions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Quoting;
import dev.freshet.type.Types;
import dev.freshet.type.ValueParser;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.List;

/** IP addresses as numbers and as text. */
final class AddressFunctions {
    private AddressFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("IPv4NumToString", 1)
                .anyCase("inet_ntoa")
                .is(call -> Casts.to(Casts.to(call.get(0), Types.IPV4), Types.STRING));
        table.scalar("IPv4StringToNum", 1)
                .anyCase("inet_aton")
                .is(call -> Casts.to(call.string(0), Types.IPV4).as(Types.UINT32));
        table.scalar("isIPv4String", 1)
                .is(call -> Term.condition("%s IS NOT NULL", TextConversions.parse(call.string(0), Types.IPV4, true)));
        JavaFunction inRange = table.register(JavaFunction.of(
                "ip_in_range",
                Long.class,
                List.of(String.class, String.class),
                a -> isInRange((String) a[0], (String) a[1]) ? 1L : 0L));
        table.scalar("isIPAddressInRange", 2).is(call -> inRange.on(Types.UINT8, call.string(0), call.string(1)));
    }

    private static boolean isInRange(String address, String range) {
        int slash = range.indexOf('/');
        byte[] network = address(slash < 0 ? "" : range.substring(0, slash), range);
        if (!range.substring(slash + 1).matches("\\d{1,3}")
                || Integer.parseInt(range.substring(slash + 1)) > network.length * 8) {
            throw notAnAddress(range);
        }
        int hostBits = network.length * 8 - Integer.parseInt(range.substring(slash + 1));
        byte[] host = address(address, address);
        return host.length == network.length
                && new BigInteger(1, host).shiftRight(hostBits).equals(new BigInteger(1, network).shiftRight(hostBits));
    }

    private static byte[] address(String text, String whole) {
        try {
            // In brackets the JDK takes the text for an IPv6 literal, and never looks it up as a name.
            if (text.matches("[0-9A-Fa-f.:]*:[0-9A-Fa-f.:]*")) {
                byte[] bytes = InetAddress.getAllByName("[" + text + "]")[0].getAddress();
                // The JDK gives an address under ::ffff:0:0/96 as IPv4.
                return bytes.length == 4
                        ? ByteBuffer.allocate(16)
                                .putLong(0)
                                .putInt(0xFFFF)
                                .put(bytes)
                                .array()
                        : bytes;
            }
            return ByteBuffer.allocate(4)
                    .putInt(((Long) requireNonNull(ValueParser.parse(Types.IPV4, text))).intValue())
                    .array();
        } catch (UnknownHostException | QueryException bad) {
            throw notAnAddress(whole);
        }
    }

    private static QueryException notAnAddress(String text) {
        return new QueryException(CANNOT_PARSE_TEXT, Quoting.string(text) + " is no IP address or range of them");
    }
}
