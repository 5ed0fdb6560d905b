package dev.freshet.function;

import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.primitive.Constant;
import dev.freshet.function.primitive.Term;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * One call of a function, as its declaration sees it.
 *
 * @param lambda says that the call began with a lambda. The first argument is then the array of the lambda's results,
 *     one for each element of the arrays that follow it.
 * @param evaluator finds the value of an argument that is constant but not a literal
 */
public record Invocation(
        String name,
        List<Term> arguments,
        boolean lambda,
        Environment environment,
        IntFunction<Optional<Constant>> evaluator) {
    /** Stands for no upper limit on the number of arguments. */
    public static final int MANY = Integer.MAX_VALUE;

    /** A call that the system makes, on terms whose constants are all known. */
    public static Invocation internal(String name, List<Term> arguments) {
        return of(name, arguments, Environment.INTERNAL);
    }

    public static Invocation of(String name, List<Term> arguments, Environment environment) {
        return new Invocation(name, arguments, false, environment, index -> Optional.empty());
    }

    public int size() {
        return arguments.size();
    }

    public Term get(int index) {
        return arguments.get(index);
    }

    public Type type(int index) {
        return get(index).type();
    }

    public List<Type> types() {
        return arguments.stream().map(Term::type).toList();
    }

    /** Each argument, as a method such as {@link #array} gives it. */
    public <T> List<T> each(IntFunction<T> argument) {
        return IntStream.range(0, size()).mapToObj(argument).toList();
    }

    /** The argument, which must be of a type that the test accepts. */
    public Term get(int index, Predicate<Type> accepts, String expected) {
        if (!accepts.test(type(index))) {
            throw illegal(index, expected);
        }
        return get(index);
    }

    public Term string(int index) {
        return get(index, Types::isString, "a String");
    }

    public Term number(int index) {
        return get(index, Types::isNumber, "a number");
    }

    public Term integer(int index) {
        return get(index, Types::isInteger, "an integer");
    }

    public Term temporal(int index) {
        return get(index, Types::isTemporal, "a Date or DateTime");
    }

    /** An argument that is used for its truth. */
    public Term truth(int index) {
        return get(
                index,
                type -> Types.isInteger(type) || Types.isFloat(type) || type.base() == Types.NOTHING,
                "a number");
    }

    public Term array(int index) {
        return get(index, type -> type.plain() instanceof Type.Array, "an Array")
                .as(type(index).plain());
    }

    /** The element type of an argument that must be an array. */
    public Type element(int index) {
        return ((Type.Array) array(index).type()).element();
    }

    public Optional<Constant> findConstant(int index) {
        Constant known = get(index).constant();
        return known != null ? Optional.of(known) : evaluator.apply(index);
    }

    public Object constant(int index) {
        return findConstant(index)
                .map(Constant::value)
                .orElseThrow(() -> new QueryException(
                        ILLEGAL_COLUMN,
                        "Argument %d of function %s must be a constant other than NULL".formatted(index + 1, name)));
    }

    public String constantString(int index) {
        string(index);
        return (String) constant(index);
    }

    /** The type that an argument names, with its times in the session's zone unless they have their own. */
    public Type typeNamed(int index) {
        return Types.inZone(Parser.type(constantString(index)), environment.zone());
    }

    public long constantLong(int index) {
        get(index, type -> Types.isInteger(type) || type instanceof Type.Interval, "an integer");
        Object value = constant(index);
        return value instanceof Boolean truth ? (truth ? 1 : 0) : ((Number) value).longValue();
    }

    public Invocation with(List<Term> others) {
        return new Invocation(name, others, lambda, environment, evaluator);
    }

    public Invocation withoutFirst() {
        return new Invocation(
                name, arguments.subList(1, size()), false, environment, index -> evaluator.apply(index + 1));
    }

    /** Binds a call of another function. The terms must not use the names that it gives its own lambdas' parameters. */
    public Term call(String function, Term... terms) {
        return call(function, List.of(terms));
    }

    public Term call(String function, List<Term> terms) {
        List<Term> places = IntStream.range(0, terms.size())
                .mapToObj(i ->
                        Term.argument(i + 1, terms.get(i).type(), terms.get(i).constant()))
                .toList();
        return Functions.scalar(function)
                .bind(of(function, places, environment))
                .on(terms);
    }

    /** Applies a rule that counts and cuts characters to strings of any bytes, as {@link Bytes} describes. It costs calls into Java. */
    public Term spread(Bytes.Unit unit, Function<Invocation, Term> rule) {
        List<Term> places = each(i -> Term.argument(i + 1, type(i), Bytes.spread(get(i).constant(), unit)));
        Term result = rule.apply(new Invocation(
                name,
                places,
                lambda,
                environment,
                index -> evaluator.apply(index).map(constant -> Bytes.spread(constant, unit))));
        return Bytes.gather(Term.of(
                result.type(),
                result.value()
                        .on(arguments.stream()
                                .map(term -> Bytes.spread(term, unit))
                                .toList())));
    }

    public void requireCount(int least, int most) {
        if (size() < least || size() > most) {
            String expected = least == most ? "" + least : most == MANY ? "at least " + least : least + " to " + most;
            throw new QueryException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Function %s takes %s arguments, but %d were passed".formatted(name, expected, size()));
        }
    }

    public QueryException illegal(int index, String expected) {
        return new QueryException(
                ILLEGAL_TYPE_OF_ARGUMENT,
                "Illegal type %s of argument %d of function %s: expected %s"
                        .formatted(type(index), index + 1, name, expected));
    }

    public QueryException illegalTypes() {
        return new QueryException(
                ILLEGAL_TYPE_OF_ARGUMENT,
                "Illegal types %s of arguments of function %s"
                        .formatted(types().stream().map(Type::toString).collect(joining(" and ")), name));
    }
}
