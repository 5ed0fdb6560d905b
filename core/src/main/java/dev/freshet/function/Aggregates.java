package dev.freshet.function;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.ILLEGAL_AGGREGATION;
import static dev.freshet.error.ErrorCode.UNKNOWN_FUNCTION;

import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.primitive.AggregateStates;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Signature;
import dev.freshet.function.primitive.Term;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds aggregate functions by name, applying combinators such as -If and -State from the last to the first. */
public final class Aggregates {
    private static final List<String> COMBINATORS = List.of(
            "If",
            "Distinct",
            "OrNull",
            "OrDefault",
            "SimpleState",
            "State",
            "Merge",
            "Array",
            "Map",
            "ForEach",
            "Resample",
            "ArgMin",
            "ArgMax");

    /** The provider of {@link AggregateStates}. */
    public static final class States implements AggregateStates {
        @Override
        public Type.Tuple layout(Type.AggregateState state) {
            return ofState(state, parameters(state)).layout();
        }

        @Override
        public boolean areInterchangeable(Type.AggregateState left, Type.AggregateState right) {
            return withoutRowCombinators(left.function()).equals(withoutRowCombinators(right.function()))
                    && (left.parameters().equals(right.parameters())
                            || left.function().startsWith("quantile"))
                    && storedArguments(left.function(), left.arguments())
                            .equals(storedArguments(right.function(), right.arguments()));
        }
    }

    private Aggregates() {}

    public static boolean isAggregate(String name) {
        return !Functions.isScalar(name)
                && (Functions.aggregate(name).isPresent()
                        || combinator(name)
                                .filter(suffix -> isAggregate(inner(name, suffix)))
                                .isPresent());
    }

    public static Aggregation bind(String name, Invocation arguments, Invocation parameters) {
        return bind(name, new AggregateFunction.Call(arguments, parameters, false));
    }

    private static Optional<String> combinator(String name) {
        return COMBINATORS.stream().filter(name::endsWith).findFirst();
    }

    private static String inner(String name, String suffix) {
        return name.substring(0, name.length() - suffix.length());
    }

    static Aggregation bind(String name, AggregateFunction.Call call) {
        Optional<AggregateFunction> function = Functions.aggregate(name);
        if (function.isPresent()) {
            return function.get().bind(call);
        }
        String suffix = combinator(name)
                .orElseThrow(
                        () -> new QueryException(UNKNOWN_FUNCTION, "Aggregate function " + name + " does not exist"));
        String inner = inner(name, suffix);
        if (suffix.equals("If") && inner.endsWith(suffix)) {
            throw new QueryException(ILLEGAL_AGGREGATION, "The combinator -If cannot follow itself");
        }
        return switch (suffix) {
            case "If" -> conditional(inner, call);
            case "Distinct" -> distinct(inner, call);
            case "OrNull" -> orElse(bind(inner, call), true);
            case "OrDefault" -> orElse(bind(inner, call), false);
            case "State" -> state(inner, call);
            case "SimpleState" -> simpleState(inner, call);
            case "Array" -> overArrays(inner, call);
            case "Map" -> KeyedCombinators.map(inner, call);
            case "ForEach" -> KeyedCombinators.forEach(inner, call);
            case "Resample" -> KeyedCombinators.resample(inner, call);
            case "ArgMin" -> KeyedCombinators.atExtreme(inner, call, false);
            case "ArgMax" -> KeyedCombinators.atExtreme(inner, call, true);
            default -> merge(inner, call);
        };
    }

    private static Aggregation conditional(String inner, AggregateFunction.Call call) {
        Invocation arguments = call.arguments();
        arguments.requireCount(1, Invocation.MANY);
        int last = arguments.size() - 1;
        Term condition = arguments.truth(last);
        return bind(inner, call.with(arguments.arguments().subList(0, last))).map(part -> part.onlyIf(condition));
    }

    private static Aggregation distinct(String inner, AggregateFunction.Call call) {
        if (inner.equalsIgnoreCase("count")) {
            return bind("uniqExact", call);
        }
        // DISTINCT is written among the arguments, so it comes last in the name but applies first.
        Optional<String> outer = Functions.aggregate(inner).isPresent() ? Optional.empty() : combinator(inner);
        if (outer.isPresent() && outer.get().matches("If|OrNull|OrDefault|SimpleState|State")) {
            return bind(inner(inner, outer.get()) + "Distinct" + outer.get(), call);
        }
        Invocation arguments = call.arguments();
        arguments.requireCount(1, Invocation.MANY);
        if (arguments.size() == 1 && !call.needsState()) {
            Aggregation plain = bind(inner, call);
            // An accumulator may be told to skip repeats only if its input tells different arguments apart.
            if (plain.accumulators().stream()
                    .allMatch(part -> part.inputs().stream()
                                    .allMatch(input -> input.value()
                                            .equals(arguments.get(0).value()))
                            && !part.inputs().isEmpty())) {
                return plain.map(Accumulator::onlyDistinct);
            }
        }
        Aggregation ofRows = ofTuples(inner, call, arguments.types());
        Accumulator rows = Accumulator.collecting(
                Reduction.SET, Term.tuple(arguments.arguments()), Primitive.of("list_sort(list_distinct($1))"));
        return Aggregation.of(rows, all -> overElements(ofRows, all));
    }

    /** The function for arguments of these types that come as the fields of one tuple. */
    static Aggregation ofTuples(String name, AggregateFunction.Call call, List<Type> types) {
        Term tuple = Term.argument(1, new Type.Tuple(types), null);
        return bind(
                name,
                new AggregateFunction.Call(
                        Invocation.of(name, tuple.fields(), call.arguments().environment()), call.parameters(), true));
    }

    private static Term overElements(Aggregation aggregation, Term array) {
        return array.let(all -> finish(
                aggregation,
                aggregation.accumulators().stream().map(part -> part.over(all)).toList()));
    }

    /** Makes the result NULL over no rows. Unlike with -OrNull, rows that a condition passes over count too. */
    public static Aggregation orNull(Aggregation inner) {
        return orElse(inner, true, Accumulator.count(List.of()));
    }

    private static Aggregation orElse(Aggregation inner, boolean orNull) {
        // Rows that -If passes over do not count.
        Term filter = inner.accumulators().get(0).filter();
        Accumulator rows = filter == null
                ? Accumulator.count(List.of())
                : Accumulator.count(List.of()).onlyIf(filter);
        return orElse(inner, orNull, rows);
    }

    private static Aggregation orElse(Aggregation inner, boolean orNull, Accumulator rows) {
        List<Accumulator> parts = Lists.concat(inner.accumulators(), List.of(rows));
        Type type = inner.finish().type().orNullIf(orNull);
        Term finish = Term.of(
                type,
                "CASE WHEN %s = 0 THEN %s ELSE %s END",
                Term.argument(parts.size(), rows.type(), null),
                Term.defaultOf(type),
                inner.finish());
        Signature origin = inner.finish().signature();
        return new Aggregation(
                parts,
                origin == null
                        ? finish
                        : finish.signed(new Signature(
                                origin.function() + (orNull ? "OrNull" : "OrDefault"),
                                origin.revision(),
                                origin.arguments())));
    }

    /** Each row's array gives a state, and the states are merged. */
    private static Aggregation overArrays(String inner, AggregateFunction.Call call) {
        Invocation arguments = call.arguments();
        arguments.requireCount(1, Invocation.MANY);
        List<Type> elements = arguments.each(arguments::element);
        Term array = arguments.size() == 1 ? arguments.array(0) : Composites.zip(arguments.each(arguments::array));
        Aggregation ofElements = arguments.size() == 1
                ? bind(inner, call.with(Term.arguments(elements)).asState())
                : ofTuples(inner, call, elements);
        return ofElements.map(part -> part.merging(part.over(array)));
    }

    /** A function over the elements of arrays that go in step. The name may have parameters, as in {@code quantile(0.9)}. */
    public static Term ofArray(String function, Term... arrays) {
        Expr parsed = Parser.expression(function);
        String name = parsed instanceof Expr.Call call ? call.name() : function;
        List<String> parameters = parsed instanceof Expr.Call call
                ? call.arguments().stream().map(SqlText::of).toList()
                : List.of();
        Term array = arrays.length == 1 ? arrays[0] : Composites.zip(List.of(arrays));
        Term element = Term.argument(1, Composites.element(array), null);
        Aggregation aggregation = bind(
                name,
                Invocation.internal(name, arrays.length == 1 ? List.of(element) : element.fields()),
                parameters(new Type.AggregateState(name, parameters, List.of())));
        return overElements(aggregation, array);
    }

    /** The value that a state stands for. */
    public static Term finalValue(Term state) {
        Type.AggregateState type = (Type.AggregateState) state.type();
        return finishStored(ofState(type, parameters(type)), state);
    }

    /** Finishes a tuple of accumulators. */
    static Term finishStored(Aggregation stored, Term state) {
        // The default of a state column is NULL, which stands for no rows.
        return finish(
                stored,
                state.fields().stream()
                        .map(part -> part.type().isNullable() || part.type() instanceof Type.Tuple
                                ? part
                                : part.orDefault(part.type()))
                        .toList());
    }

    private static Term finish(Aggregation aggregation, List<Term> results) {
        return Term.of(aggregation.finish().type(), aggregation.finish().value().on(results));
    }

    /** The accumulators themselves, as one value. That of -MergeState has the type of the states that it merged. */
    private static Aggregation state(String inner, AggregateFunction.Call call) {
        Aggregation parts = bind(inner, call.asState());
        Invocation parameters = call.parameters();
        Type type = inner.endsWith("Merge")
                ? call.arguments().type(0)
                : new Type.AggregateState(
                        canonical(inner),
                        parameters.each(i -> ValuePrinter.quoted(parameters.type(i), parameters.constant(i))),
                        call.arguments().types().stream().map(Type::plain).toList());
        return Aggregation.of(parts.accumulators(), results -> Term.of(type, Primitive.tuple(results)));
    }

    private static Aggregation simpleState(String inner, AggregateFunction.Call call) {
        Aggregation plain = bind(inner, call);
        Type type = new Type.SimpleAggregate(canonical(inner), plain.finish().type());
        return new Aggregation(plain.accumulators(), plain.finish().as(type));
    }

    private static Aggregation merge(String inner, AggregateFunction.Call call) {
        Invocation arguments = call.arguments();
        arguments.requireCount(1, 1);
        if (!(arguments.type(0) instanceof Type.AggregateState state
                && singular(withoutRowCombinators(state.function())).equals(singular(withoutRowCombinators(inner))))) {
            throw arguments.illegal(0, "the state of " + inner);
        }
        // One quantile and several have the same state.
        String function = singular(state.function())
                .replaceFirst("^quantile", canonical(inner).startsWith("quantiles") ? "quantiles" : "quantile");
        Aggregation stored = ofState(
                new Type.AggregateState(function, state.parameters(), state.arguments()),
                call.parameters().size() > 0 || !function.equals(state.function())
                        ? call.parameters()
                        : parameters(state));
        return new Aggregation(
                IntStream.range(0, stored.accumulators().size())
                        .mapToObj(i -> stored.accumulators()
                                .get(i)
                                .merging(arguments.get(0).field(i)))
                        .toList(),
                stored.finish());
    }

    private static String singular(String name) {
        return name.replaceFirst("^quantiles", "quantile");
    }

    /** The name with its function spelled as declared, whatever case or alias was used. */
    private static String canonical(String name) {
        return Functions.aggregate(name)
                .map(AggregateFunction::name)
                .orElseGet(() -> combinator(name)
                        .map(suffix -> canonical(inner(name, suffix)) + suffix)
                        .orElse(name));
    }

    private static Invocation parameters(Type.AggregateState state) {
        return Invocation.internal(
                state.function(),
                state.parameters().stream()
                        .map(text -> parameter(Parser.expression(text)))
                        .toList());
    }

    private static Term parameter(Expr written) {
        if (written instanceof Expr.Call call && call.name().equals("array")) {
            return Functions.scalar("array")
                    .bind(Invocation.internal(
                            "array",
                            call.arguments().stream().map(Aggregates::parameter).toList()));
        }
        if (!(written instanceof Expr.Literal literal)) {
            throw new QueryException(BAD_ARGUMENTS, "A parameter must be a literal, not " + SqlText.of(written));
        }
        Object value = literal.value();
        return Term.constant(
                value instanceof BigInteger ? Types.INT128 : value instanceof Double ? Types.FLOAT64 : Types.STRING,
                value);
    }

    private static Aggregation ofState(Type.AggregateState state, Invocation parameters) {
        List<Term> arguments = Term.arguments(state.arguments());
        return bind(
                state.function(),
                new AggregateFunction.Call(Invocation.internal(state.function(), arguments), parameters, true));
    }

    /** -If and -Array only choose the values that go into a state. */
    private static Optional<String> rowCombinator(String name) {
        return combinator(name)
                .filter(suffix ->
                        suffix.matches("If|Array") && Functions.aggregate(name).isEmpty());
    }

    private static String withoutRowCombinators(String name) {
        return rowCombinator(name)
                .map(suffix -> withoutRowCombinators(inner(name, suffix)))
                .orElseGet(() -> canonical(name));
    }

    private static List<Type> storedArguments(String name, List<Type> arguments) {
        Optional<String> suffix = rowCombinator(name);
        if (suffix.isEmpty()) {
            return arguments.stream().map(Aggregates::asStored).toList();
        }
        return storedArguments(
                inner(name, suffix.get()),
                suffix.get().equals("If")
                        ? arguments.subList(0, arguments.size() - 1)
                        : arguments.stream()
                                .map(type -> ((Type.Array) type.plain()).element())
                                .toList());
    }

    /** The type without what changes no stored value: a zone, LowCardinality, and a Decimal's precision within its width. */
    private static Type asStored(Type type) {
        if (type.plain() instanceof Type.Moment moment) {
            return moment.withZone(null);
        }
        return type.plain() instanceof Type.Decimal decimal
                ? new Type.Decimal(decimal.width(), decimal.scale())
                : Types.mapParts(type.plain(), Aggregates::asStored);
    }

    /** Whether the name is count with any combinators that take the function's own arguments. */
    public static boolean isCount(String name) {
        return name.equalsIgnoreCase("count")
                || combinator(name)
                        .filter(suffix ->
                                suffix.matches("If|OrNull|OrDefault|SimpleState|State") && isCount(inner(name, suffix)))
                        .isPresent();
    }
}
