package dev.freshet.access;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.UNACCEPTABLE_URL;

import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The hosts that statements may make the server reach, as the setting allowed_hosts lists them. A link-local address, where
 * clouds keep a machine's credentials, is refused unless the list has a link-local address or network that holds it.
 */
public final class AllowedHosts {
    public static final AllowedHosts NONE = new AllowedHosts(List.of());

    private static final int ANY_PORT = -1;
    private static final Pattern WITH_PORT = Pattern.compile("(?:\\[(.+)]|([^:]+))(?::(\\d{1,5}))?");
    private static final Pattern NAME = Pattern.compile("\\*|(\\*\\.)?(?=.*[a-z])[\\w.-]+");
    private static final Pattern LINK_LOCAL =
            Pattern.compile("169\\.254\\.[\\d.]+(/(1[6-9]|[23]\\d))?|fe[89ab]\\p{XDigit}:[^/]*(/\\d{2,3})?");

    /** The host is a name, a name after {@code *.}, an address or a network. */
    private record Entry(String host, int port) {
        boolean isName() {
            return NAME.matcher(host).matches();
        }

        boolean hasPort(int other) {
            return port == ANY_PORT || port == other;
        }

        boolean hasName(String name) {
            return host.startsWith("*") ? name.endsWith(host.substring(1)) : host.equals(name);
        }
    }

    private final List<Entry> entries;

    private AllowedHosts(List<Entry> entries) {
        this.entries = entries;
    }

    public static AllowedHosts of(Settings database) {
        return parse(database.get(ObjectSettings.ALLOWED_HOSTS));
    }

    public static AllowedHosts parse(String list) {
        return new AllowedHosts(Stream.of(list.toLowerCase(Locale.ROOT).split(",", -1))
                .map(String::strip)
                .filter(text -> !text.isEmpty())
                .map(AllowedHosts::entry)
                .toList());
    }

    private static Entry entry(String text) {
        Matcher parts = WITH_PORT.matcher(text);
        Entry entry = parts.matches()
                ? new Entry(
                        Objects.requireNonNullElse(parts.group(1), parts.group(2)),
                        parts.group(3) == null ? ANY_PORT : Integer.parseInt(parts.group(3)))
                : new Entry(text, ANY_PORT);
        try {
            if (!entry.isName()) {
                Networks.contains(entry.host(), InetAddress.getLoopbackAddress());
            }
            return entry;
        } catch (QueryException malformed) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "Setting allowed_hosts lists items such as example.com, *.example.com, broker:9092 or 10.0.0.0/8, not "
                            + Quoting.string(text));
        }
    }

    /** Whether any host but those with link-local addresses is refused. */
    public boolean isRestricted() {
        return !entries.contains(new Entry("*", ANY_PORT));
    }

    /** The rule itself, for a host that has been looked up. It asks nobody. */
    public boolean permits(String host, int port, InetAddress address) {
        return entries.stream()
                .filter(entry -> entry.hasPort(port))
                .anyMatch(entry -> entry.isName()
                        ? entry.hasName(normal(host)) && !address.isLinkLocalAddress()
                        : Networks.contains(entry.host(), address)
                                && (!address.isLinkLocalAddress()
                                        || LINK_LOCAL.matcher(entry.host()).matches()));
    }

    private static String normal(String host) {
        return host.toLowerCase(Locale.ROOT).replaceAll("^\\[|[].]$", "");
    }

    /** The host's addresses, all of which are allowed. A name that cannot be allowed is not even looked up. */
    public List<InetAddress> resolve(String host, int port) throws UnknownHostException {
        if (entries.stream()
                .noneMatch(entry -> entry.hasPort(port) && (!entry.isName() || entry.hasName(normal(host))))) {
            throw refusal(host, port, false);
        }
        List<InetAddress> addresses = List.of(InetAddress.getAllByName(host));
        for (InetAddress address : addresses) {
            if (!permits(host, port, address)) {
                throw refusal(host, port, address.isLinkLocalAddress());
            }
        }
        return addresses;
    }

    /** Checks a host for a library that connects by itself. One that is listed by name but unknown is left for it to report. */
    public void require(String host, int port) {
        try {
            resolve(host, port);
        } catch (UnknownHostException unknown) {
            if (entries.stream()
                    .noneMatch(entry -> entry.hasPort(port) && entry.isName() && entry.hasName(normal(host)))) {
                throw refusal(host, port, false);
            }
        }
    }

    /** Checks {@code host[:port]}, which may be the authority of a URL. */
    public void requireAuthority(String authority, int defaultPort) {
        Matcher parts = WITH_PORT.matcher(authority);
        if (!parts.matches() || authority.contains("@") || authority.contains("/")) {
            throw new QueryException(BAD_ARGUMENTS, "An address must have the form host or host:port");
        }
        require(
                Objects.requireNonNullElse(parts.group(1), parts.group(2)),
                parts.group(3) == null ? defaultPort : Integer.parseInt(parts.group(3)));
    }

    private static QueryException refusal(String host, int port, boolean isLinkLocal) {
        return new QueryException(
                UNACCEPTABLE_URL,
                "The host %s:%d %s"
                        .formatted(
                                host,
                                port,
                                isLinkLocal
                                        ? "has a link-local address, which allowed_hosts does not name"
                                        : "is not in allowed_hosts"));
    }
}
