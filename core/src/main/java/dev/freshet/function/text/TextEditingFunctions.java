package dev.freshet.function.text;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Functions that change the characters of a string, or look for them one by one. */
public final class TextEditingFunctions {
    private static final Pattern XML_ENTITY =
            Pattern.compile("&(?:(lt|gt|amp|quot|apos)|#(\\d{1,7})|#[xX](\\p{XDigit}{1,6}));");
    private static final Map<String, String> XML_NAMES =
            Map.of("lt", "<", "gt", ">", "amp", "&", "quot", "\"", "apos", "'");

    /** The languages whose order DuckDB knows, of those that are commonly asked for. */
    private static final List<String> COLLATIONS = List.of(
            "ar bg ca cs da de el en en_us es et fa fi fr fr_ca he hi hr hu id is it ja ko lt lv nb nl pl pt ro ru sk sl sr sv th tr uk vi zh zh_cn zh_tw"
                    .split(" "));

    private TextEditingFunctions() {}

    public static void declare(Functions.Registry table) {
        table.scalar("translate", 3).readsBytes().is(call -> {
            if (!(call.constantString(1) + call.constantString(2)).matches("\\p{ASCII}*")) {
                throw new QueryException(BAD_ARGUMENTS, "The second and the third argument of translate must be ASCII");
            }
            return translate(call);
        });
        table.scalar("translateUTF8", 3).readsCharacters().is(TextEditingFunctions::translate);
        table.scalar("appendTrailingCharIfAbsent", 2).readsBytes().is(call -> {
            if (call.constantString(1).codePoints().count() != 1) {
                throw new QueryException(
                        BAD_ARGUMENTS, "The second argument of appendTrailingCharIfAbsent must be one byte");
            }
            return Term.of(
                    Types.STRING, "CASE WHEN $1 = '' OR suffix(%s, $2) THEN $1 ELSE $1 || $2 END", call.string(0));
        });
        table.scalar("overlay", 3, 4)
                .anyCase()
                .is(call -> Term.of(
                        Types.STRING,
                        call.spread(Bytes.Unit.BYTE, TextEditingFunctions::overlay)
                                .value()));
        table.scalar("overlayUTF8", 3, 4).readsCharacters().is(TextEditingFunctions::overlay);
        table.scalar("toStringCutToZero", 1)
                .readsBytes()
                .is(call -> Term.of(Types.STRING, "split_part(%s, chr(0), 1)", call.string(0)));
        table.scalar("regexpQuoteMeta", 1)
                .readsBytes()
                .is(call -> Term.of(
                        Types.STRING,
                        "regexp_replace(%s, %s, %s, 'g')",
                        call.string(0),
                        "[\\x00\\\\|()^$.\\[\\]?*+{:-]",
                        "\\\\\\0"));
        table.scalar("isValidASCII", 1)
                .anyCase("isASCII")
                .is(call -> Term.condition("strlen(%s) = length($1)", call.string(0)));
        inJava(table, "initcap", text -> capitalized(text, true)).anyCase();
        inJava(table, "initcapUTF8", text -> capitalized(text, false));
        inJava(
                table,
                "encodeXMLComponent",
                text -> text.replace("&", "&amp;")
                        .replace("<", "&lt;")
                        .replace(">", "&gt;")
                        .replace("\"", "&quot;")
                        .replace("'", "&apos;"));
        inJava(
                table,
                "decodeXMLComponent",
                text -> XML_ENTITY.matcher(text).replaceAll(entity -> Matcher.quoteReplacement(decoded(entity))));
        for (Normalizer.Form form : Normalizer.Form.values()) {
            inJava(table, "normalizeUTF8" + form, text -> Normalizer.normalize(text, form));
        }
        table.scalar("collationKey", 2).readsCharacters().is(call -> {
            String language = call.constantString(1).toLowerCase(Locale.ROOT);
            String function = COLLATIONS.stream()
                    .filter(known -> known.equals(language))
                    .findFirst()
                    .orElseThrow(() ->
                            new QueryException(NOT_IMPLEMENTED, "The collations are " + String.join(", ", COLLATIONS)));
            return Term.of(Types.STRING, "hex(%s)", Primitive.call("collate_" + function, call.string(0)))
                    .keepingNull();
        });
        table.scalar("ngrams", 2).readsCharacters().is(call -> {
            if (call.constantLong(1) < 1) {
                throw new QueryException(BAD_ARGUMENTS, "An n-gram has at least one character");
            }
            return Term.of(
                    new Type.Array(Types.STRING),
                    "list_transform(range(length(%1) - %2 + 1), lambda i: substr(%1, i + 1, %2))",
                    call.string(0),
                    call.constantLong(1));
        });
        JavaFunction subsequence = table.register(JavaFunction.of(
                "has_subsequence",
                Long.class,
                List.of(String.class, String.class),
                a -> hasSubsequence((String) a[0], (String) a[1]) ? 1L : 0L));
        for (String suffix : List.of("", "UTF8")) {
            Map.of("", "identity", "CaseInsensitive", "lower" + suffix).forEach((mode, fold) -> {
                Function<Invocation, List<Term>> folded = call -> call.each(i -> call.call(fold, call.string(i)));
                table.scalar("hasSubsequence" + mode + suffix, 2)
                        .anyCase()
                        .is(call -> subsequence.on(
                                Types.UINT8,
                                folded.apply(call).stream()
                                        .map(text -> Bytes.spread(
                                                text, suffix.isEmpty() ? Bytes.Unit.BYTE : Bytes.Unit.CHARACTER))
                                        .toArray()));
                if (!mode.isEmpty()) {
                    Stream.of("startsWith", "endsWith")
                            .forEach(name -> table.scalar(name + mode + suffix, 2)
                                    .is(call -> call.call(name + suffix, folded.apply(call))));
                }
            });
        }
    }

    private static ScalarFunction inJava(Functions.Registry table, String name, UnaryOperator<String> body) {
        JavaFunction function = table.register(JavaFunction.ofText(name.toLowerCase(Locale.ROOT), body));
        return table.scalar(name, 1).is(call -> function.on(Types.STRING, call.string(0)));
    }

    /** Where a character is listed twice, ClickHouse goes by the last place and DuckDB by the first. */
    private static Term translate(Invocation call) {
        int[] from = call.constantString(1).codePoints().toArray();
        int[] to = call.constantString(2).codePoints().toArray();
        if (to.length > from.length) {
            throw new QueryException(
                    BAD_ARGUMENTS, "The third argument of " + call.name() + " cannot be longer than the second");
        }
        if (to.length < from.length && call.type(0) instanceof Type.FixedString) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "Function " + call.name() + " cannot remove characters from a FixedString");
        }
        String removed = new String(from, to.length, from.length - to.length);
        return Term.of(
                call.type(0),
                "translate(translate(%s, %s, ''), %s, %s)",
                call.string(0),
                removed,
                new StringBuilder(new String(from, 0, to.length)).reverse().toString(),
                new StringBuilder(call.constantString(2)).reverse().toString());
    }

    private static Term overlay(Invocation call) {
        Primitive start = Primitive.of(
                "CASE WHEN %1 > 0 THEN least(%1 - 1, length($1)) ELSE greatest(length($1) + %1, 0) END",
                Casts.to(call.integer(2), Types.INT64));
        Primitive length = call.size() < 4
                ? Primitive.of("length($2)")
                : Primitive.of(
                        "CASE WHEN $4 < 0 THEN length($2) ELSE least(%s, length($1))::BIGINT END", call.integer(3));
        return Term.of(
                Types.STRING,
                "left(%1, %3) || %2 || substr(%1, %3 + %4 + 1)",
                call.string(0),
                call.string(1),
                start,
                length);
    }

    private static String capitalized(String text, boolean onlyAscii) {
        StringBuilder out = new StringBuilder();
        boolean inWord = false;
        for (int character : text.codePoints().toArray()) {
            boolean isPart = Character.isLetterOrDigit(character) && !(onlyAscii && character > Byte.MAX_VALUE);
            out.appendCodePoint(
                    !isPart ? character : inWord ? Character.toLowerCase(character) : Character.toUpperCase(character));
            inWord = isPart;
        }
        return out.toString();
    }

    private static String decoded(MatchResult entity) {
        if (entity.group(1) != null) {
            return requireNonNull(XML_NAMES.get(entity.group(1)));
        }
        int character =
                entity.group(2) != null ? Integer.parseInt(entity.group(2)) : Integer.parseInt(entity.group(3), 16);
        return Character.isValidCodePoint(character) && Character.getType(character) != Character.SURROGATE
                ? Character.toString(character)
                : entity.group();
    }

    private static boolean hasSubsequence(String text, String wanted) {
        int at = 0;
        for (int character : wanted.codePoints().toArray()) {
            at = text.indexOf(character, at) + 1;
            if (at == 0) {
                return false;
            }
        }
        return true;
    }
}
