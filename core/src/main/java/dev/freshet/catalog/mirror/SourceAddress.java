package dev.freshet.catalog.mirror;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A database on another server, and the login for it. The components' names are the stored format. */
public record SourceAddress(String server, String database, String user, String password) {
    /** Drivers take lists of hosts, and options, in the place of a host. Those would get around allowed_hosts. */
    private static final Pattern SERVER = Pattern.compile("(?:\\[([\\p{XDigit}:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?");

    public SourceAddress {
        parts(server);
    }

    private static Matcher parts(String server) {
        Matcher parts = SERVER.matcher(server);
        if (!parts.matches()) {
            throw new QueryException(BAD_ARGUMENTS, "The source's address must have the form host or host:port");
        }
        return parts;
    }

    public String host() {
        Matcher parts = parts(server);
        return Objects.requireNonNullElse(parts.group(1), parts.group(2));
    }

    public int port(int usual) {
        String port = parts(server).group(3);
        return port == null ? usual : Integer.parseInt(port);
    }

    @Override
    public String toString() {
        return server + "/" + database;
    }
}
