package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.TOO_BIG_AST;
import static dev.freshet.error.ErrorCode.TOO_DEEP_RECURSION;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;

/**
 * Keeps syntax trees shallow and small enough for every pass to recurse over them.
 *
 * <p>It measures the tree and not the text: {@code a + b + c} grows upwards without any recursion in the parser, and
 * parentheses add no level, so the ones that the printer adds cannot push a stored definition over the limit.
 */
final class DepthLimiter {
    /** The greatest depth, counted in links of a chain, such as the operators of {@code a + b + c} or the branches of a UNION. */
    static final int MAX_DEPTH = 500;

    /** Any other level counts as this many links, as it takes far more stack to parse. */
    private static final int LEVEL = 4;

    private static final long MAX_COPIED_CHARACTERS = 10_000_000;

    private final long maxDepth;
    private int depth;
    private int parentheses;
    private long copied;

    /** The depth of the lowest node in the subtree that is being read. */
    private int reach;

    DepthLimiter(long maxDepth) {
        this.maxDepth = maxDepth == 0 ? MAX_DEPTH : Math.min(maxDepth, MAX_DEPTH);
    }

    /** Starts a subtree. The result is for the matching {@link #leave}. */
    int enter(Position position) {
        int outer = reach;
        depth += LEVEL;
        reach = depth;
        check(reach, position);
        return outer;
    }

    void leave(int outer) {
        depth -= LEVEL;
        reach = Math.max(reach, outer);
    }

    /** Puts a new node above all that was read of the current subtree. */
    void wrap(Position position) {
        reach += LEVEL;
        check(reach, position);
    }

    /** Puts a new link of a chain above the current subtree. It costs less than {@link #wrap}, as it is printed as a chain again. */
    void link(Position position) {
        check(++reach, position);
    }

    void openParenthesis(Position position) {
        parentheses += LEVEL;
        check(parentheses, position);
        depth -= LEVEL;
    }

    void closeParenthesis() {
        parentheses -= LEVEL;
        depth += LEVEL;
    }

    /** The length of the text that the tree holds more than once. */
    long copied() {
        return copied;
    }

    /** BETWEEN uses its operand twice, so nested ones double the tree at each level. */
    void copy(long characters, Position position) {
        copied += characters;
        if (copied > MAX_COPIED_CHARACTERS) {
            throw new QueryException(TOO_BIG_AST, position, "The statement is too big once BETWEEN is expanded");
        }
    }

    private void check(int levels, Position position) {
        if (levels > maxDepth) {
            throw new QueryException(
                    TOO_DEEP_RECURSION,
                    position,
                    "The statement is too deep: the limit is %d levels of nesting, or a chain of %d operators (max_parser_depth)"
                            .formatted(maxDepth / LEVEL, maxDepth));
        }
    }
}
