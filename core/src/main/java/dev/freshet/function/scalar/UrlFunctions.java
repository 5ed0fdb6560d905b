package dev.freshet.function.scalar;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.freshet.block.PackedStrings;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Kernel;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;

/** The parts of a URL. Like ClickHouse's, these scan for delimiters and validate nothing: a missing part is empty. */
final class UrlFunctions {
    private static final String SCHEME = "[A-Za-z0-9+.-]";

    private UrlFunctions() {}

    static void declare(Functions.Registry table) {
        keep(table, "protocol", UrlParts::protocol);
        keep(table, "domain", UrlParts::host);
        keep(table, "domainWithoutWWW", UrlParts::hostWithoutWww);
        keep(table, "topLevelDomain", UrlParts::topLevelDomain);
        JavaFunction port = table.register(keeping("port", UrlParts::port));
        table.scalar("port", 1, 2)
                .revision(1)
                .is(call -> Term.of(
                        Types.UINT16,
                        "coalesce(let(digits, %s, CASE WHEN regexp_full_match(digits, '\\d+') THEN TRY_CAST(digits AS USMALLINT) END), %s)",
                        port.on(Types.STRING, call.string(0)),
                        call.size() > 1 ? Casts.to(call.integer(1), Types.UINT16) : Term.defaultOf(Types.UINT16)));
        keep(table, "pathFull", UrlParts::pathFull);
        keep(table, "path", UrlParts::path);
        keep(table, "queryString", without('?', UrlParts::query));
        keep(table, "fragment", without('#', UrlParts::fragment));
        keep(table, "queryStringAndFragment", without('?', UrlParts::queryAndFragment));
        cut(table, "cutQueryString", UrlParts::query);
        cut(table, "cutFragment", UrlParts::fragment);
        cut(table, "cutQueryStringAndFragment", UrlParts::queryAndFragment);
        // Only a host that follows two slashes loses it. A "www." before an at sign is a part of the user's name.
        table.scalar("cutWWW", 1)
                .revision(1)
                .readsBytes()
                .is(call -> Term.of(
                                Types.STRING,
                                "regexp_replace(%s, '^((?:[a-zA-Z][a-zA-Z0-9+.-]*:|[^/])?//(?:[^:/?#]*@)?)www\\.([^@:/?#]+$|[^@:/?#]*[:/?#])', '\\1\\2')",
                                call.string(0))
                        .keepingNull());

        String parameters = "regexp_extract_all(regexp_extract($1, '(?s)[?#](.*)', 1), '[^?&#=]+=[^&#]*')";
        table.scalar("extractURLParameters", 1).readsBytes().is(call -> Term.of(strings(call), parameters));
        table.scalar("extractURLParameterNames", 1)
                .readsBytes()
                .is(call -> Term.of(
                        strings(call),
                        "list_transform(%s, lambda x: split_part(x, '=', 1))",
                        Primitive.of(parameters)));
        JavaFunction parameter = table.register(JavaFunction.ofKernel(
                        "url_parameter", String.class, List.of(String.class, String.class), UrlFunctions::parameter)
                .keepingText());
        table.scalar("extractURLParameter", 2).is(call -> parameter.on(Types.STRING, call.string(0), call.string(1)));
        text(
                table,
                "netloc",
                "regexp_extract($1, %s, 1)",
                "(?s)^(?:(?:[A-Za-z]" + SCHEME + "*:)?//)?((?:[^?#@]*@)?[^/?# \\t<>%{}|\\\\^~\\[\\];=&]*)");
        table.scalar("URLHierarchy", 1).readsBytes().is(call -> hierarchy(call, true));
        table.scalar("URLPathHierarchy", 1).readsBytes().is(call -> hierarchy(call, false));
        table.scalar("cutURLParameter", 2).readsBytes().is(call -> {

            // The parameter goes with the & after it, or else with the one before it.
            String cut =
                    "regexp_replace(%1, '(?s)^([^?#]*[?#](?:.*?[?&#])??)' || regexp_escape(%2) || '=[^&#]*&|^([^?#]*[?#].*?)&' || regexp_escape(%2) "
                            + "|| '=[^&#]*|^([^?#]*[?#](?:.*?[?#])??)' || regexp_escape(%2) || '=[^&#]*', '\\1\\2\\3')";
            // Outside a lambda, a constant name makes a pattern that is compiled only once.
            return Types.isString(call.type(1))
                    ? Term.of(Types.STRING, cut, call.string(0), call.get(1))
                    : Term.of(
                            Types.STRING,
                            "list_reduce(%s, lambda url, name: %s, %s)",
                            Casts.to(call.array(1), strings(call)),
                            Primitive.of(cut, Primitive.of("url"), Primitive.of("name")),
                            call.string(0));
        });
        JavaFunction decode = table.register(JavaFunction.ofText("url_decode", UrlFunctions::decode));
        JavaFunction decodeForm =
                table.register(JavaFunction.ofText("form_decode", text -> decode(text.replace('+', ' '))));
        table.scalar("decodeURLComponent", 1).is(call -> decode.on(Types.STRING, call.string(0)));
        table.scalar("decodeURLFormComponent", 1).is(call -> decodeForm.on(Types.STRING, call.string(0)));
        JavaFunction encode = table.register(JavaFunction.ofText("url_encode", UrlFunctions::encode));
        Map.of("encodeURLComponent", "%s", "encodeURLFormComponent", "replace(%s, '%20', '+')")
                .forEach((name, around) -> table.scalar(name, 1)
                        .onBytes(call -> Term.of(Types.STRING, around, encode.on(Types.STRING, call.get(0)))
                                .keepingNull())
                        .is(call -> Term.of(Types.STRING, around, Primitive.call("url_encode", call.string(0)))
                                .keepingNull()));
    }

    /** The parts lie between characters of ASCII, so those of text are text. */
    private static JavaFunction keeping(String name, JavaFunction.OfBytes part) {
        return JavaFunction.ofKernel("url_" + name, String.class, List.of(String.class), chunk -> {
                    PackedStrings urls = chunk.strings(0);
                    for (int row = 0; row < chunk.size(); row++) {
                        long range = part.apply(urls.bytes(), urls.start(row), urls.end(row));
                        chunk.give(row, urls.bytes(), UrlParts.start(range), UrlParts.end(range));
                    }
                })
                .keepingText();
    }

    private static void keep(Functions.Registry table, String name, JavaFunction.OfBytes part) {
        JavaFunction function = table.register(keeping(name, part));
        table.scalar(name, 1).revision(1).is(call -> function.on(Types.STRING, call.string(0)));
    }

    private static JavaFunction.OfBytes without(char sign, JavaFunction.OfBytes part) {
        return (url, start, end) -> {
            long range = part.apply(url, start, end);
            int first = UrlParts.start(range);
            return first < UrlParts.end(range) && url[first] == sign
                    ? UrlParts.range(first + 1, UrlParts.end(range))
                    : range;
        };
    }

    private static void cut(Functions.Registry table, String name, JavaFunction.OfBytes part) {
        JavaFunction function =
                table.register(JavaFunction.ofKernel("url_" + name, String.class, List.of(String.class), chunk -> {
                            PackedStrings urls = chunk.strings(0);
                            for (int row = 0; row < chunk.size(); row++) {
                                long range = part.apply(urls.bytes(), urls.start(row), urls.end(row));
                                chunk.give(row, urls.bytes(), urls.start(row), UrlParts.start(range));
                                chunk.give(row, urls.bytes(), UrlParts.end(range), urls.end(row));
                            }
                        })
                        .keepingText());
        table.scalar(name, 1).revision(1).is(call -> function.on(Types.STRING, call.string(0)));
    }

    private static void parameter(Kernel.Chunk chunk) {
        PackedStrings urls = chunk.strings(0);
        PackedStrings names = chunk.strings(1);
        for (int row = 0; row < chunk.size(); row++) {
            long range = UrlParts.parameter(
                    urls.bytes(), urls.start(row), urls.end(row), names.bytes(), names.start(row), names.end(row));
            chunk.give(row, urls.bytes(), UrlParts.start(range), UrlParts.end(range));
        }
    }

    /** The URL up to each separator that ends a part of it, or the same without the scheme and the host. */
    private static Term hierarchy(Invocation call, boolean withHost) {
        String start = "^[a-z]+://[^/?#]*";
        Primitive steps = Primitive.of("regexp_extract_all(substr($1, length(host) + 1), '[/?#]*[^/?#]+[/?#]?')");
        Primitive prefixes = Primitive.of(
                "let(steps, %s, list_transform(steps, lambda x, i: %s || array_to_string(array_slice(steps, 1, i), '')))",
                steps, Primitive.of(withHost ? "host" : "''"));
        return Term.of(
                strings(call),
                withHost
                        ? "let(host, regexp_extract($1, %s), CASE WHEN $1 = '' THEN [] WHEN host = '' THEN [$1] ELSE [left($1, length(host) + 1)] || %s END)"
                        : "let(host, regexp_extract($1, %s), CASE WHEN host = '' THEN [] ELSE %s END)",
                start,
                prefixes);
    }

    private static Type strings(Invocation call) {
        call.string(0);
        return new Type.Array(Types.STRING);
    }

    private static void text(Functions.Registry table, String name, String pattern, Object... parts) {
        table.scalar(name, 1).readsBytes().is(call -> {
            call.string(0);
            return Term.of(Types.STRING, pattern, parts).keepingNull();
        });
    }

    /** A percent sign that starts no escape stays as it is, where the JDK's decoder would fail. */
    private static String decode(String text) {
        String bytes = new String(ByteStrings.bytes(text), ISO_8859_1);
        return ByteStrings.of(
                URLDecoder.decode(bytes.replaceAll("%(?![0-9A-Fa-f]{2})", "%25").replace("+", "%2B"), ISO_8859_1)
                        .getBytes(ISO_8859_1));
    }

    /** The JDK's encoder is for forms, which treat three characters otherwise than URLs do. */
    private static String encode(String text) {
        return URLEncoder.encode(new String(ByteStrings.bytes(text), ISO_8859_1), ISO_8859_1)
                .replace("+", "%20")
                .replace("*", "%2A")
                .replace("%7E", "~");
    }
}
