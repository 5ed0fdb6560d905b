package dev.freshet.analyze.names;

import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.UserFunction;
import java.util.Map;
import java.util.Optional;

/** Built-in functions that are other functions put together, and so are expanded as a user's are. */
public final class Shorthands {
    private static final Map<String, String> BODIES = Map.of(
            "distinctJSONPaths", "doc -> arraySort(groupUniqArrayArray(JSONAllPaths(doc)))",
            "distinctJSONPathsAndTypes",
                    "doc -> mapApply((path, types) -> (path, arraySort(types)), groupUniqArrayMap(JSONAllPathsWithTypes(doc)))");

    private Shorthands() {}

    public static Optional<UserFunction> find(String name) {
        return Optional.ofNullable(BODIES.get(name))
                .map(body -> new UserFunction(name, (Expr.Lambda) Parser.expression(body)));
    }
}
