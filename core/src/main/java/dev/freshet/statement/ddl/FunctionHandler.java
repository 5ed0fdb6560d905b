package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_DROP_FUNCTION;
import static dev.freshet.error.ErrorCode.FUNCTION_ALREADY_EXISTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.UNKNOWN_FUNCTION;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.sql.tree.UserFunction;
import dev.freshet.statement.Caller;
import dev.freshet.system.Vocabulary;
import dev.freshet.type.Quoting;
import java.util.Collections;
import java.util.Set;

/** CREATE FUNCTION and DROP FUNCTION. A stored definition has the bodies of the functions that it called, so nothing depends on them. */
public record FunctionHandler(Caller caller) {
    public void create(Statement.CreateFunction create) {
        UserFunction function = create.function();
        String name = function.name();
        if (Functions.isAnyCase(name) || Vocabulary.isFunction(name)) {
            throw new QueryException(FUNCTION_ALREADY_EXISTS, "The function " + name + " is built in");
        }
        if (Syntax.parts(function.definition())
                .anyMatch(part ->
                        part instanceof Expr.Subquery || (part instanceof Expr.Call call && call.window() != null))) {
            throw new QueryException(NOT_IMPLEMENTED, "A subquery or a window in a function's body is not supported");
        }
        if (Set.copyOf(function.definition().parameters()).size()
                < function.definition().parameters().size()) {
            throw new QueryException(BAD_ARGUMENTS, "A function's parameters must have different names");
        }
        caller.commit(state -> {
            if (state.function(name).isPresent() && create.onExists() != Statement.OnExists.REPLACE) {
                if (create.onExists() == Statement.OnExists.SKIP) {
                    return state;
                }
                throw new QueryException(FUNCTION_ALREADY_EXISTS, "The function " + name + " already exists");
            }
            // Expanding a call finds a function that would call itself.
            function.expand(
                    new Expr.Call(
                            name,
                            Collections.nCopies(
                                    function.definition().parameters().size(), new Expr.Default(Position.NONE)),
                            Position.NONE),
                    state::function);
            return state.withFunction(name, function);
        });
    }

    public void drop(Statement.DropFunction drop) {
        caller.commit(state -> {
            if (Vocabulary.isFunction(drop.name())
                    && state.function(drop.name()).isEmpty()) {
                throw new QueryException(CANNOT_DROP_FUNCTION, "The function " + drop.name() + " is built in");
            }
            if (state.function(drop.name()).isEmpty() && !drop.ifExists()) {
                throw new QueryException(
                        UNKNOWN_FUNCTION, "Function " + Quoting.backQuoted(drop.name()) + " does not exist");
            }
            return state.withFunction(drop.name(), null);
        });
    }
}
