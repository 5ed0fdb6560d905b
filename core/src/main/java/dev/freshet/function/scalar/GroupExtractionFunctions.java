package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The functions that give what the groups of a regular expression matched, and those that cut a string into words. */
final class GroupExtractionFunctions {
    private static final Type STRINGS = new Type.Array(Types.STRING);

    private GroupExtractionFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("regexpExtract", 2, 3)
                .anyCase("regexp_extract", "regexp_substr")
                .readsCharacters()
                .is(call -> {
                    long group = call.size() > 2 ? call.constantLong(2) : 1;
                    if (group < 0 || group > SearchFunctions.groups(call)) {
                        throw new QueryException(ARGUMENT_OUT_OF_BOUND, "The regular expression has no group " + group);
                    }
                    return Term.of(Types.STRING, "coalesce(%s[1], '')", matches(call, (int) group));
                });
        table.scalar("extractGroups", 2)
                .readsCharacters()
                .is(call -> Term.of(
                        STRINGS, "coalesce(%s[1], [])", byMatch(eachGroup(call, group -> matches(call, group)))));
        table.scalar("extractAllGroupsHorizontal", 2)
                .readsCharacters()
                .is(call -> Term.of(new Type.Array(STRINGS), byGroup(call)));
        table.scalar("extractAllGroupsVertical", 2)
                .alias("extractAllGroups")
                .readsCharacters()
                .is(call -> Term.of(new Type.Array(STRINGS), byMatch(byGroup(call))));
        Map.of("countMatches", "", "countMatchesCaseInsensitive", "(?i)")
                .forEach((name, flags) -> table.scalar(name, 2)
                        .readsCharacters()
                        .is(call -> Term.cast(
                                Types.UINT64,
                                "len(list_filter(regexp_extract_all(%s, %s || %s), lambda x: x <> ''))",
                                call.string(0),
                                flags,
                                SearchFunctions.pattern(call, 1))));
        // These take the words of the default tokenizer, which is what ClickHouse does for a column without a text
        // index.
        Map.of("All", "hasAll", "Any", "hasAny")
                .forEach((quantifier, test) -> table.scalar("has" + quantifier + "Tokens", 2)
                        .alias("has" + quantifier + "Token")
                        .is(call -> {
                            Term sought = Types.isString(call.type(1))
                                    ? call.call("tokens", call.get(1))
                                    : Casts.to(call.array(1), STRINGS);
                            return Term.condition(
                                    "len(%s) > 0 AND %s",
                                    sought,
                                    call.call(test, call.call("tokens", call.string(0)), sought)
                                            .test());
                        }));
        words(table, "alphaTokens", "[A-Za-z]+").alias("splitByAlpha");
        words(table, "splitByNonAlpha", "[^\\t-\\r !-/:-@\\[-`{-~]+");
        words(table, "tokens", "[0-9A-Za-z\\x{80}-\\x{10FFFF}]+");
    }

    private static ScalarFunction words(Functions.Registry table, String name, String word) {
        boolean takesLimit = !name.equals("tokens");
        return table.scalar(name, 1, takesLimit ? 2 : 1).readsBytes().is(call -> {
            Term all = Term.of(STRINGS, "regexp_extract_all(%s, %s)", call.string(0), word);
            return call.size() > 1 && call.constantLong(1) > 0
                    ? Term.of(STRINGS, "array_slice(%s, 1, %s)", all, call.constantLong(1))
                    : all;
        });
    }

    private static Primitive matches(Invocation call, int group) {
        return Primitive.of(
                "list_transform(regexp_extract_all(%s, %s, %s), lambda x: coalesce(x, ''))",
                call.string(0), SearchFunctions.pattern(call, 1), group);
    }

    /** For each group, what it was in each match. */
    private static Primitive byGroup(Invocation call) {
        // A pattern that matches nothing also does so at the text's end, where ClickHouse does not look.
        Primitive end = Primitive.of(
                "CASE WHEN regexp_full_match('', %1) AND regexp_extract_all($1, %1)[-1] = '' THEN -2 ELSE -1 END",
                SearchFunctions.pattern(call, 1));
        return eachGroup(call, group -> Primitive.of("list_slice(%s, 1, %s)", matches(call, group), end));
    }

    private static Primitive eachGroup(Invocation call, IntFunction<Primitive> found) {
        int count = SearchFunctions.groups(call);
        if (count == 0) {
            throw new QueryException(BAD_ARGUMENTS, "The regular expression of " + call.name() + " has no groups");
        }
        return Primitive.of(
                "[%s]", IntStream.rangeClosed(1, count).mapToObj(found).toList());
    }

    private static Primitive byMatch(Primitive byGroup) {
        return Primitive.of(
                "let(found, %s, list_transform(found[1], lambda x, i: list_transform(found, lambda part: part[i])))",
                byGroup);
    }
}
