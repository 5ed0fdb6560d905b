package dev.freshet.format.remote;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.UNACCEPTABLE_URL;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.error.QueryException;
import dev.freshet.type.ByteStrings;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An HTTP or HTTPS URL. Its {@code toString} leaves out the login and the parameters, so errors may show it.
 *
 * @param login is {@code user:password}, or empty
 * @param target is the path with its parameters, percent-encoded
 */
record WebAddress(String scheme, String login, String host, int port, String target) {
    private static final Pattern FORM = Pattern.compile(
            "(?is)(https?)://(?:([^/?#]*)@)?(\\[[\\p{XDigit}:.]+]|[\\w.-]+)(?::(\\d{1,5}))?([/?][^#]*)?(?:#.*)?");
    private static final Pattern ILLEGAL = Pattern.compile("[^\\w\\-.~:/?@!$&'()*+,;=%]+|%(?!\\p{XDigit}{2})");
    private static final int LAST_PORT = 65_535;

    /** People paste URLs with spaces and quotes in them, which are encoded here. */
    static WebAddress parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches() || (parts.group(4) != null && Integer.parseInt(parts.group(4)) > LAST_PORT)) {
            throw new QueryException(BAD_ARGUMENTS, "A URL must start with http:// or https:// and a host");
        }
        String scheme = parts.group(1).toLowerCase(Locale.ROOT);
        String target = Objects.requireNonNullElse(parts.group(5), "");
        return new WebAddress(
                scheme,
                decoded(Objects.requireNonNullElse(parts.group(2), "")),
                parts.group(3).toLowerCase(Locale.ROOT),
                parts.group(4) == null ? defaultPort(scheme) : Integer.parseInt(parts.group(4)),
                legal(target.startsWith("/") ? target : "/" + target));
    }

    private static int defaultPort(String scheme) {
        return scheme.equals("https") ? 443 : 80;
    }

    private static String legal(String text) {
        return ILLEGAL.matcher(text)
                .replaceAll(found ->
                        HexFormat.of().withPrefix("%").withUpperCase().formatHex(ByteStrings.bytes(found.group())));
    }

    /** Undoes percent-encoding. A plus sign, and a percent sign that starts no escape, stay as they are. */
    static String decoded(String text) {
        return URLDecoder.decode(legal(text).replace("+", "%2B"), UTF_8);
    }

    /** Where a Location header points. */
    WebAddress resolve(String location) {
        try {
            return FORM.matcher(location).matches()
                    ? parse(location)
                    : parse(
                            location.startsWith("?")
                                    ? this + location
                                    : uri().resolve(new URI(legal(location.split("#", 2)[0])))
                                            .toString());
        } catch (URISyntaxException | QueryException malformed) {
            throw new QueryException(
                    UNACCEPTABLE_URL, this + " redirects to something that is not an HTTP or HTTPS URL");
        }
    }

    WebAddress at(String otherTarget) {
        return new WebAddress(scheme, login, host, port, otherTarget);
    }

    String authority() {
        return port == defaultPort(scheme) ? host : host + ":" + port;
    }

    String origin() {
        return scheme + "://" + authority();
    }

    URI uri() {
        return URI.create(origin() + target);
    }

    @Override
    public String toString() {
        return origin() + target.split("\\?", 2)[0];
    }
}
