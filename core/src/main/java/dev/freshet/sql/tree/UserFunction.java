package dev.freshet.sql.tree;

import static dev.freshet.error.ErrorCode.CANNOT_CREATE_RECURSIVE_FUNCTION;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.freshet.error.ErrorCode.TOO_BIG_AST;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.error.QueryException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** What CREATE FUNCTION defines. A call stands for the body, with its arguments in place of the parameters. */
public record UserFunction(String name, Expr.Lambda definition) {
    private static final int MAX_NODES = 100_000;

    /** Expands the call, and the calls of other such functions in the body. */
    public Expr expand(Expr.Call call, Function<String, Optional<UserFunction>> others) {
        return expand(call, others, Set.of(name));
    }

    private Expr expand(Expr.Call call, Function<String, Optional<UserFunction>> others, Set<String> open) {
        List<String> parameters = definition.parameters();
        if (call.arguments().size() != parameters.size() || !Syntax.isPlain(call)) {
            throw new QueryException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    call.position(),
                    "Function %s takes just %d arguments".formatted(name, parameters.size()));
        }
        Expr result =
                Syntax.substituted(nested(definition.body(), others, open), Maps.zip(parameters, call.arguments()));
        if (Syntax.parts(result).limit(MAX_NODES).count() == MAX_NODES) {
            throw new QueryException(
                    TOO_BIG_AST,
                    call.position(),
                    "Function %s stands for more than %d nodes".formatted(name, MAX_NODES));
        }
        return result;
    }

    private static Expr nested(Expr expression, Function<String, Optional<UserFunction>> others, Set<String> open) {
        Expr inner = Syntax.mapChildren(expression, child -> nested(child, others, open));
        if (!(inner instanceof Expr.Call call)) {
            return inner;
        }
        if (open.contains(call.name())) {
            throw new QueryException(
                    CANNOT_CREATE_RECURSIVE_FUNCTION, "Function " + call.name() + " would call itself");
        }
        return others.apply(call.name())
                .map(function -> function.expand(call, others, Set.copyOf(Lists.concat(open, List.of(call.name())))))
                .orElse(call);
    }
}
