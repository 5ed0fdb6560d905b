package dev.freshet.access;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The hosts from which a user may log in. */
public final class Networks {
    /** Matches a literal address or network. The JDK would look any other text up as a host name. */
    private static final Pattern NETWORK = Pattern.compile(
            "((?:(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)\\.){3}(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)|\\p{XDigit}*:[\\p{XDigit}:.]+)(?:/(\\d{1,3}))?");

    private Networks() {}

    /** Fails unless the host is ANY, LOCAL, an address or a network. */
    public static boolean contains(String host, InetAddress address) {
        if (host.equals("ANY") || host.equals("LOCAL")) {
            return host.equals("ANY") || address.isLoopbackAddress();
        }
        Matcher parts = NETWORK.matcher(host);
        try {
            byte[] base =
                    parts.matches() ? InetAddress.getByName(parts.group(1)).getAddress() : null;
            int free = base == null
                    ? -1
                    : parts.group(2) == null ? 0 : base.length * Byte.SIZE - Integer.parseInt(parts.group(2));
            if (base != null && free >= 0) {
                return base.length == address.getAddress().length
                        && new BigInteger(1, base)
                                        .xor(new BigInteger(1, address.getAddress()))
                                        .bitLength()
                                <= free;
            }
        } catch (UnknownHostException malformed) {
            // The message below covers it.
        }
        throw new QueryException(
                BAD_ARGUMENTS,
                "HOST IP takes an address or a network such as '10.0.0.0/8', not " + Quoting.string(host));
    }
}
