package dev.freshet.type;

import dev.freshet.collect.Lists;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The text of IP addresses. An IPv4 address is a long, and an IPv6 address is a number of 128 bits. */
public final class Addresses {
    /** The IPv6 address ::ffff:0.0.0.0, after which the IPv4 addresses follow. */
    public static final long MAPPED = 0xFFFF_0000_0000L;

    public static final int BYTES = 16;

    private static final int GROUPS = 8;
    private static final int MAX_LENGTH = 45;
    private static final Pattern GROUP = Pattern.compile("\\p{XDigit}{1,4}");

    private Addresses() {}

    public static Optional<Long> version4(String text) {
        byte[] bytes = ByteStrings.bytes(text);
        return Optional.of(version4(bytes, 0, bytes.length)).filter(address -> address >= 0);
    }

    /** Reads four numbers up to 255, without leading zeros and with dots between them. Any other text gives -1. */
    public static long version4(byte[] text, int start, int end) {
        long address = 0;
        int at = start;
        for (int part = 1; part <= 4; part++) {
            int first = at;
            int value = 0;
            for (; at < end && at - first < 3 && text[at] >= '0' && text[at] <= '9'; at++) {
                value = value * 10 + text[at] - '0';
            }
            boolean isEnded = part == 4 ? at == end : at < end && text[at] == '.';
            if (at == first || value > 255 || (text[first] == '0' && at > first + 1) || !isEnded) {
                return -1;
            }
            address = address << 8 | value;
            at++;
        }
        return address;
    }

    /** Also reads an IPv4 address, as its mapped form. The JDK's parser would take zones and brackets, and look names up. */
    public static Optional<BigInteger> version6(String text) {
        int lastColon = text.lastIndexOf(':');
        Optional<Long> tail = version4(text.substring(lastColon + 1));
        if (lastColon < 0 || text.length() > MAX_LENGTH) {
            return tail.filter(any -> lastColon < 0).map(address -> BigInteger.valueOf(MAPPED | address));
        }
        String hex = tail.map(address -> text.substring(0, lastColon + 1) + Long.toHexString(address >> 16) + ":"
                        + Long.toHexString(address & 0xFFFF))
                .orElse(text);
        int gap = hex.indexOf("::");
        List<String> before = groups(gap < 0 ? hex : hex.substring(0, gap));
        List<String> after = groups(gap < 0 ? "" : hex.substring(gap + 2));
        int missing = GROUPS - before.size() - after.size();
        if (gap < 0 ? missing != 0 : missing < 1) {
            return Optional.empty();
        }
        ByteBuffer bytes = ByteBuffer.allocate(BYTES);
        for (String group : Lists.concat(Lists.concat(before, Collections.nCopies(missing, "0")), after)) {
            if (!GROUP.matcher(group).matches()) {
                return Optional.empty();
            }
            bytes.putShort((short) Integer.parseInt(group, 16));
        }
        return Optional.of(new BigInteger(1, bytes.array()));
    }

    private static List<String> groups(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(":", -1));
    }

    /** The sixteen bytes of an IPv6 address, in the order of the network. */
    public static byte[] bytes(BigInteger address) {
        return ByteBuffer.allocate(BYTES)
                .putLong(address.shiftRight(Long.SIZE).longValue())
                .putLong(address.longValue())
                .array();
    }

    static void print(long address, StringBuilder out) {
        out.append(address >> 24 & 255).append('.').append(address >> 16 & 255).append('.');
        out.append(address >> 8 & 255).append('.').append(address & 255);
    }

    /** Leaves out the first longest run of two or more zero groups, and ends in dots where the rest is an IPv4 address. */
    static void print(BigInteger address, StringBuilder out) {
        CharBuffer groups = ByteBuffer.wrap(bytes(address)).asCharBuffer();
        int gap = -1;
        int longest = 1;
        for (int i = 0, run = 0; i < GROUPS; i++) {
            run = groups.get(i) == 0 ? run + 1 : 0;
            if (run > longest) {
                longest = run;
                gap = i - run + 1;
            }
        }
        if (gap == 0 && (longest == 6 || (longest == 5 && groups.get(5) == 0xFFFF))) {
            print(address.longValue() & 0xFFFF_FFFFL, out.append(longest == 6 ? "::" : "::ffff:"));
            return;
        }
        for (int i = 0; i < GROUPS; i += i == gap ? longest : 1) {
            if (i == gap) {
                out.append("::");
            } else {
                out.append(i == 0 || (gap >= 0 && i == gap + longest) ? "" : ":")
                        .append(Integer.toHexString(groups.get(i)));
            }
        }
    }
}
