package dev.freshet.plan;

import static dev.freshet.error.ErrorCode.TOO_BIG_AST;

import dev.freshet.error.QueryException;
import dev.freshet.function.Stability;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A typed scalar expression. */
public sealed interface Expression
        permits Column, Expression.Literal, Expression.Call, Expression.Transform, Expression.Subquery {
    Type type();

    /** The direct subexpressions. A subquery's plan is not among them. */
    default List<Expression> children() {
        return List.of();
    }

    default Expression withChildren(List<Expression> children) {
        return this;
    }

    /** The nodes of the whole tree, counting a shared subtree each time. */
    default int size() {
        return 1;
    }

    record Literal(Type type, @Nullable Object value) implements Expression {}

    /** A function with its type and spelling settled. */
    record Call(String name, List<Expression> children, Term term, Stability stability, int size)
            implements Expression {
        /** Aliases let a short query stand for a huge tree. */
        private static final int MAX_NODES = 1_000_000;

        public Call {
            if (size > MAX_NODES) {
                throw new QueryException(
                        TOO_BIG_AST,
                        "An expression has more than " + MAX_NODES + " nodes once its aliases are expanded");
            }
        }

        public Call(String name, List<Expression> children, Term term, Stability stability) {
            this(
                    name,
                    List.copyOf(children),
                    term,
                    stability,
                    1 + children.stream().mapToInt(Expression::size).sum());
        }

        @Override
        public Type type() {
            return term.type();
        }

        @Override
        public Expression withChildren(List<Expression> others) {
            return new Call(name, others, term, stability);
        }
    }

    /** The array of the body's values, with the element column bound to each of the array's elements in turn. */
    record Transform(Column element, Expression array, Expression body) implements Expression {
        @Override
        public Type type() {
            return new Type.Array(body.type().plain());
        }

        @Override
        public List<Expression> children() {
            return List.of(array, body);
        }

        @Override
        public Expression withChildren(List<Expression> children) {
            return new Transform(element, children.get(0), children.get(1));
        }

        @Override
        public int size() {
            return 1 + array.size() + body.size();
        }
    }

    /**
     * A query as a value. It may use columns of the enclosing query.
     *
     * @param children are the values that IN looks for, one for each of the query's columns
     */
    record Subquery(Kind kind, List<Expression> children, Plan query, Type type) implements Expression {
        /** The kinds follow standard SQL, and the analyzer adds ClickHouse's rules for NULL around them. */
        public enum Kind {
            SCALAR,
            EXISTS,
            IN
        }

        @Override
        public Expression withChildren(List<Expression> others) {
            return new Subquery(kind, others, query, type);
        }
    }
}
