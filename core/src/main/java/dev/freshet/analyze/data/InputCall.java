package dev.freshet.analyze.data;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Field;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table function {@code input()} in an INSERT's query. Its data is received before the query is analyzed. */
public record InputCall(Expr.Call call) {
    public static Optional<InputCall> in(Query query) {
        if (query instanceof Query.SetOperation operation) {
            return in(operation.left()).or(() -> in(operation.right()));
        }
        return in(query.first().from())
                .or(() -> query.first().with().stream()
                        .flatMap(entry ->
                                entry instanceof Query.NamedQuery named ? in(named.query()).stream() : Stream.empty())
                        .findFirst());
    }

    private static Optional<InputCall> in(@Nullable From from) {
        if (from instanceof From.Join join) {
            return in(join.left()).or(() -> in(join.right()));
        }
        if (from instanceof From.ArrayJoin join) {
            return in(join.input());
        }
        if (from instanceof From.Derived derived) {
            return in(derived.query());
        }
        return from instanceof From.TableFunction function
                        && function.call().name().equalsIgnoreCase("input")
                ? Optional.of(new InputCall(function.call()))
                : Optional.empty();
    }

    /** The columns that it declares. Without any, it has those of the INSERT. */
    public Optional<List<Field>> columns() {
        List<Expr> arguments = call.arguments();
        if (arguments.isEmpty()) {
            return Optional.empty();
        }
        if (arguments.size() == 1
                && arguments.get(0) instanceof Expr.Literal literal
                && literal.value() instanceof String structure) {
            return Optional.of(structure)
                    .filter(text -> !DataRequest.isAuto(text))
                    .map(DataRequest::columns);
        }
        throw new QueryException(
                BAD_ARGUMENTS, call.position(), "input() takes one string, such as 'id UInt32, name String'");
    }
}
