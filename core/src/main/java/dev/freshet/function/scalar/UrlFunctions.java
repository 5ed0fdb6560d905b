package dev.freshet.function.scalar;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Map;

/** The parts of a URL. Like ClickHouse's, these scan for delimiters and validate nothing: a missing part is empty. */
final class UrlFunctions {
    private static final String SCHEME = "[A-Za-z0-9+.-]";
    private static final String HOST_CHARACTER = "[^:/?#@ \\t<>%{}|\\\\^~\\[\\];=&]";
    /** Group 1 is a host with a dot in it, and group 2 its port. */
    private static final String HOST =
            "^(?:%s{0,15}:?//)?(?:[^/?#@:]*@)?(%s*\\.%s*[^.:/?#@ \\t<>%%{}|\\\\^~\\[\\];=&])(?::(\\d*)|[/?#]|$)"
                    .formatted(SCHEME, HOST_CHARACTER, HOST_CHARACTER);

    private UrlFunctions() {}

    static void declare(Functions.Registry table) {
        part(table, "protocol", "^([A-Za-z]" + SCHEME + "*):...");
        part(table, "domain", HOST);
        text(table, "domainWithoutWWW", "regexp_replace(%s, '^www\\.', '')", group(HOST, 1));
        text(table, "topLevelDomain", "regexp_extract(%s,  '\\.([^.0-9][^.]*)$', 1)", group(HOST, 1));
        table.scalar("port", 1, 2).readsBytes().is(call -> {
            call.string(0);
            return Term.of(
                    Types.UINT16,
                    "coalesce(TRY_CAST(%s AS USMALLINT), %s)",
                    group(HOST, 2),
                    call.size() > 1 ? Casts.to(call.integer(1), Types.UINT16) : Term.defaultOf(Types.UINT16));
        });
        String pathFull = "regexp_extract(regexp_replace($1, '^[^/]*//[^/]*', ''), '(?s)/.*')";
        text(table, "pathFull", pathFull);
        text(table, "path", "regexp_extract(" + pathFull + ", '^[^?#]*')");
        part(table, "queryString", "^[^?#]*\\?([^#]*)");
        part(table, "fragment", "#(.*)");
        part(table, "queryStringAndFragment", "^[^?#]*\\??(.*)");
        text(table, "cutQueryString", "regexp_replace($1, '^([^?#]*)\\?[^#]*', '\\1')");
        text(table, "cutFragment", "regexp_replace($1, '(?s)#.*', '')");
        text(table, "cutQueryStringAndFragment", "regexp_replace($1, '(?s)[?#].*', '')");
        text(table, "cutWWW", "regexp_replace($1, '^((?:[^/]*//)?(?:[^/@]*@)?)www\\.', '\\1')");

        String parameters = "regexp_extract_all(regexp_extract($1, '(?s)[?#](.*)', 1), '[^?&#=]+=[^&#]*')";
        table.scalar("extractURLParameters", 1).readsBytes().is(call -> Term.of(strings(call), parameters));
        table.scalar("extractURLParameterNames", 1)
                .readsBytes()
                .is(call -> Term.of(
                        strings(call),
                        "list_transform(%s, lambda x: split_part(x, '=', 1))",
                        Primitive.of(parameters)));
        table.scalar("extractURLParameter", 2)
                .readsBytes()
                .is(call -> Term.of(
                        Types.STRING,
                        "regexp_extract(%s, '(?s)[?#](?:.*?[?&#])??' || regexp_escape(%s) || '=([^&#]*)', 1)",
                        call.string(0),
                        call.string(1)));

        part(table, "netloc", "^(?:(?:[A-Za-z]" + SCHEME + "*:)?//)?((?:[^?#@]*@)?[^/?# \\t<>%{}|\\\\^~\\[\\];=&]*)");
        table.scalar("URLHierarchy", 1).readsBytes().is(call -> hierarchy(call, true));
        table.scalar("URLPathHierarchy", 1).readsBytes().is(call -> hierarchy(call, false));
        table.scalar("cutURLParameter", 2).readsBytes().is(call -> {
            Term names = Types.isString(call.type(1))
                    ? call.call("array", call.get(1))
                    : Casts.to(call.array(1), strings(call));
            // The parameter goes with the & after it, or else with the one before it.
            return Term.of(
                    Types.STRING,
                    "list_reduce(%s, lambda url, name: regexp_replace(url, '(?s)^([^?#]*[?#](?:.*?[?&#])??)' || regexp_escape(name) || '=[^&#]*&|^([^?#]*[?#].*?)&' || regexp_escape(name) "
                            + "|| '=[^&#]*|^([^?#]*[?#](?:.*?[?#])??)' || regexp_escape(name) || '=[^&#]*', '\\1\\2\\3'), %s)",
                    names,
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

    private static Primitive group(String pattern, int group) {
        return Primitive.of("regexp_extract($1, %s, %s)", "(?s)" + pattern, group);
    }

    private static void part(Functions.Registry table, String name, String pattern) {
        text(table, name, "%s", group(pattern, 1));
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
