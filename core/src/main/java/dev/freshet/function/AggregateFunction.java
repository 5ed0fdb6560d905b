package dev.freshet.function;

import static dev.freshet.error.ErrorCode.FUNCTION_CANNOT_HAVE_PARAMETERS;

import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.Signature;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.Function;

/**
 * The declaration of an aggregate function. Its rule gets arguments without Nullable, and rows with a NULL argument are
 * skipped. The rule's finish is NULL over no rows, unless the function {@link #isNeverNull}.
 */
public final class AggregateFunction extends Declaration<AggregateFunction> {
    /**
     * One use of the function in a query.
     *
     * @param parameters are those in the first parentheses, as in {@code quantile(0.9)(x)}
     * @param needsState says that the accumulators will be stored or merged, so none may be distinct
     */
    public record Call(Invocation arguments, Invocation parameters, boolean needsState) {
        public Call with(List<Term> others) {
            return new Call(arguments.with(others), parameters, needsState);
        }

        Call asState() {
            return new Call(arguments, parameters, true);
        }
    }

    private boolean takesParameters;
    private boolean neverNull;

    private Function<Type, Term> empty = Term::defaultOf;
    private Function<Call, Aggregation> rule = call -> {
        throw new IllegalStateException(call.arguments().name() + " has no rule");
    };

    AggregateFunction(Functions.Registry registry, String name, int least, int most) {
        super(registry, name, least, most);
    }

    @Override
    AggregateFunction self() {
        return this;
    }

    public AggregateFunction takesParameters() {
        takesParameters = true;
        return this;
    }

    /** Has a value over no rows, also with Nullable arguments, as count has. */
    public AggregateFunction isNeverNull() {
        neverNull = true;
        return this;
    }

    /** Over no rows the result is this, and not the type's default. */
    public AggregateFunction isWhenEmpty(Function<Type, Term> value) {
        empty = value;
        return this;
    }

    public AggregateFunction isNanWhenEmpty() {
        return isWhenEmpty(AggregateFunction::nanOrDefault);
    }

    public static Term nanOrDefault(Type type) {
        return Types.isFloat(type) ? Term.cast(type, "'nan'") : Term.defaultOf(type);
    }

    public AggregateFunction is(Function<Call, Aggregation> accumulatorsAndFinish) {
        rule = accumulatorsAndFinish;
        return this;
    }

    Aggregation bind(Call call) {
        Aggregation result = applyRule(call);
        Invocation parameters = call.parameters();
        List<Term> constants = parameters.each(i -> Term.argument(
                i + 1, parameters.type(i), parameters.findConstant(i).orElse(null)));
        Signature signature = signature(Lists.concat(constants, call.arguments().arguments()));
        return new Aggregation(result.accumulators(), result.finish().signed(signature));
    }

    private Aggregation applyRule(Call call) {
        Invocation given = call.arguments();
        checkCount(given);
        if (call.parameters().size() > 0 && !takesParameters) {
            throw new QueryException(FUNCTION_CANNOT_HAVE_PARAMETERS, "Function " + name() + " takes no parameters");
        }
        if (seesNulls) {
            return rule.apply(call);
        }
        List<Term> nullable = given.arguments().stream()
                .filter(term -> term.type().isNullable())
                .toList();
        if (!neverNull && given.types().stream().anyMatch(type -> type.base() == Types.NOTHING)) {
            return Aggregation.of(Accumulator.count(List.of()), count -> Term.constant(Types.NULL, null));
        }
        Aggregation result = rule.apply(call.with(given.arguments().stream()
                .map(term -> term.as(term.type().base()))
                .toList()));
        for (Term argument : nullable) {
            result = result.map(
                    part -> skipsNull(part, argument) ? part : part.onlyIf(Term.condition("%s IS NOT NULL", argument)));
        }
        if (neverNull) {
            boolean gathersNull = result.finish().type() instanceof Type.Array
                    && given.size() == 1
                    && given.type(0).equals(Types.NULL);
            return gathersNull ? new Aggregation(result.accumulators(), Term.constant(Types.NULL, null)) : result;
        }
        Term finish = result.finish();
        Type type = finish.type().base();
        return new Aggregation(
                result.accumulators(),
                !nullable.isEmpty() && type.canBeNull()
                        ? finish.as(type.orNull())
                        : Term.of(type, "coalesce(%s, %s)", finish, empty.apply(type)));
    }

    private static boolean skipsNull(Accumulator part, Term argument) {
        return part.reduction().isBasic()
                && part.inputs().size() == 1
                && part.inputs().get(0).value().equals(argument.value());
    }
}
