package dev.freshet.sql.parser;

import dev.freshet.sql.tree.UserFunction;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a statement's text is read with.
 *
 * @param parameters gives the value of a query parameter in its escaped text, or null
 * @param maxDepth is in links of a chain: see {@link DepthLimiter}
 * @param requireCluster fails unless ON CLUSTER may have this name
 * @param functions finds those that CREATE FUNCTION has made
 */
public record ParseOptions(
        Function<String, @Nullable String> parameters,
        long maxDepth,
        Consumer<String> requireCluster,
        Function<String, Optional<UserFunction>> functions) {
    public static final ParseOptions DEFAULT =
            new ParseOptions(name -> null, DepthLimiter.MAX_DEPTH, name -> {}, name -> Optional.empty());
}
