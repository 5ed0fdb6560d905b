package dev.freshet.function.primitive;

import dev.freshet.error.ErrorCode;
import dev.freshet.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a function means, as a tree of operations that an engine prints or evaluates. The operations have DuckDB's rules,
 * and declarations put ClickHouse's rules around them. An argument, a literal and a cast have known types, from which
 * those of all other nodes follow.
 */
public sealed interface Primitive {

    /** One of the function's arguments, counted from 0: its value, or its truth as a BOOLEAN. */
    record Argument(int index, boolean truth) implements Primitive {
        public static final Primitive FIRST = new Argument(0, false);
    }

    /** A constant of a ClickHouse type, in the Java class of that type. */
    record Literal(Type type, @Nullable Object value) implements Primitive {}

    /**
     * A constant that takes its type from its place, as one in SQL does.
     *
     * @param value is null, a Boolean, a BigDecimal, a Double, or a String in the form of {@link EngineStrings}
     */
    record Untyped(@Nullable Object value) implements Primitive {
        public static final Primitive NULL = new Untyped(null);
    }

    /** The parameter of an enclosing {@link Lambda}, or the name of an enclosing {@link Let}. */
    record Variable(String name) implements Primitive {}

    record Operation(Operator operator, List<Primitive> operands) implements Primitive {}

    /** A call of a scalar function of DuckDB, or of a {@link JavaFunction}. */
    record Call(String function, List<Primitive> operands) implements Primitive {
        public boolean isCallback() {
            return function.startsWith(JavaFunction.PREFIX);
        }

        /** Whether it may give bytes that are not text, though its arguments are text. */
        public boolean mayMakeBytes() {
            return isCallback() && !function.startsWith(JavaFunction.TEXT_PREFIX);
        }
    }

    /** Converts to a {@linkplain SqlTypes#storage storage type}. A value that does not fit fails, or gives NULL if the cast tries. */
    record Cast(Primitive value, Type type, boolean tries) implements Primitive {
        @Override
        public List<Primitive> operands() {
            return List.of(value);
        }
    }

    /** Converts to a DuckDB type that holds no ClickHouse type, such as JSON or BLOB. */
    record ForeignCast(Primitive value, String type) implements Primitive {
        @Override
        public List<Primitive> operands() {
            return List.of(value);
        }
    }

    /** The operands are pairs of a test and its result, and then the result for when no test is true. */
    record Case(List<Primitive> operands) implements Primitive {}

    /** A function as the argument of a call such as list_transform. */
    record Lambda(List<String> parameters, Primitive body) implements Primitive {
        @Override
        public List<Primitive> operands() {
            return List.of(body);
        }
    }

    /** Evaluates the value once, and then the body, which knows the value by the name. */
    record Let(String name, Primitive value, Primitive body) implements Primitive {
        @Override
        public List<Primitive> operands() {
            return List.of(value, body);
        }
    }

    record Struct(List<String> names, List<Primitive> operands) implements Primitive {}

    /** Fails the statement. The operands are appended to the message as text. */
    record Failure(ErrorCode code, String message, List<Primitive> operands) implements Primitive {}

    /** Builds a tree from a pattern, as {@link Template} describes. The pattern must never contain users' text. */
    static Primitive of(String pattern, Object... parts) {
        return Template.fill(pattern, parts);
    }

    static Primitive call(String function, Object... arguments) {
        return new Call(function, Template.nodes(arguments));
    }

    static Primitive failure(ErrorCode code, String message, Object... details) {
        return new Failure(code, message, Template.nodes(details));
    }

    /** A tuple of the fields. An empty one is a number, since a struct cannot be empty. */
    static Primitive tuple(List<?> fields) {
        List<String> names =
                IntStream.range(0, fields.size()).mapToObj(SqlTypes::field).toList();
        return fields.isEmpty() ? of("0::UTINYINT") : new Struct(names, Template.nodes(fields));
    }

    default List<Primitive> operands() {
        return List.of();
    }

    /** Whether the test holds for this node or for any below it. */
    default boolean contains(Predicate<Primitive> test) {
        return test.test(this) || operands().stream().anyMatch(operand -> operand.contains(test));
    }

    /** This tree with its arguments replaced by the given terms. */
    default Primitive on(List<Term> arguments) {
        return mapLeaves(leaf -> leaf instanceof Argument argument
                ? (argument.truth
                        ? arguments.get(argument.index).test()
                        : arguments.get(argument.index).value())
                : leaf);
    }

    default Primitive mapLeaves(UnaryOperator<Primitive> change) {
        return operands().isEmpty() ? change.apply(this) : mapOperands(operand -> operand.mapLeaves(change));
    }

    /** This node, which must have operands, with others in their place. */
    default Primitive mapOperands(UnaryOperator<Primitive> change) {
        List<Primitive> others = Arrays.asList(operands().toArray(new Primitive[0]));
        others.replaceAll(change);
        if (this instanceof Operation operation) {
            return new Operation(operation.operator, others);
        } else if (this instanceof Call call) {
            return new Call(call.function, others);
        } else if (this instanceof Cast cast) {
            return new Cast(others.get(0), cast.type, cast.tries);
        } else if (this instanceof ForeignCast cast) {
            return new ForeignCast(others.get(0), cast.type);
        } else if (this instanceof Case) {
            return new Case(others);
        } else if (this instanceof Lambda lambda) {
            return new Lambda(lambda.parameters, others.get(0));
        } else if (this instanceof Let let) {
            return new Let(let.name, others.get(0), others.get(1));
        } else if (this instanceof Failure failure) {
            return new Failure(failure.code, failure.message, others);
        }
        return new Struct(((Struct) this).names, others);
    }
}
