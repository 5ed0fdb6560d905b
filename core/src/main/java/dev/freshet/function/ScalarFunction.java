package dev.freshet.function;

import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The declaration of a scalar function. Unless it {@link #seesNulls}, its rule gets arguments without Nullable, and a
 * NULL argument gives NULL.
 */
public final class ScalarFunction extends Declaration<ScalarFunction> {
    private boolean takesLambda;
    private boolean needsLambda;
    private boolean countsFirst;
    private boolean takesDefaults = true;
    private boolean decodesEscapes;
    private Stability stability = Stability.IMMUTABLE;
    private Function<Invocation, Term> rule = call -> {
        throw new IllegalStateException(call.name() + " has no rule");
    };

    private @Nullable Function<Invocation, Term> bytesRule;

    ScalarFunction(Functions.Registry registry, String name, int least, int most) {
        super(registry, name, least, most);
    }

    @Override
    ScalarFunction self() {
        return this;
    }

    public ScalarFunction alias(String... names) {
        Arrays.stream(names).forEach(alias -> registry.scalars.put(alias, this));
        return this;
    }

    /** The first argument may be a lambda: see {@link Invocation#lambda}. Without one, there is a single argument. */
    public ScalarFunction takesLambda() {
        takesLambda = true;
        return this;
    }

    /** A count comes before the arrays, and the result does not depend on it. The rule does not see it. */
    public ScalarFunction takesCountFirst() {
        countsFirst = true;
        return this;
    }

    public boolean hasCountFirst() {
        return countsFirst;
    }

    /** Where the result is an array or a tuple, which cannot be NULL, the defaults must not stand in for NULL arguments. */
    public ScalarFunction takesNoDefaults() {
        takesDefaults = false;
        return this;
    }

    public ScalarFunction needsLambda() {
        needsLambda = true;
        return takesLambda();
    }

    public ScalarFunction changes(Stability how) {
        stability = how;
        return this;
    }

    /** The rule looks inside strings, and is right for any bytes if each counts as a character. */
    public ScalarFunction readsBytes() {
        return reads(Bytes.Unit.BYTE);
    }

    /** The rule looks at the characters of strings. A byte that is part of none counts as one. */
    public ScalarFunction readsCharacters() {
        return reads(Bytes.Unit.CHARACTER);
    }

    public ScalarFunction reads(Bytes.Unit unit) {
        return onBytes(call -> call.spread(unit, rule));
    }

    /** The rule looks at characters, and also decodes the escapes of the JSON document in its first argument. */
    public ScalarFunction readsJson() {
        decodesEscapes = true;
        return readsCharacters();
    }

    /** The rule looks inside strings and is right only for text. This other rule takes the rows that have other bytes. */
    public ScalarFunction onBytes(Function<Invocation, Term> meaning) {
        bytesRule = meaning;
        return this;
    }

    public ScalarFunction is(Function<Invocation, Term> meaning) {
        rule = call -> {
            if (takesLambda && !call.lambda() && (needsLambda || call.size() > 1)) {
                throw call.illegal(0, "a lambda");
            }
            return decodesEscapes ? Bytes.fromJson(call.get(0), meaning.apply(call)) : meaning.apply(call);
        };
        return this;
    }

    public Stability stability() {
        return stability;
    }

    public Term bind(Invocation call) {
        if (!countsFirst) {
            checkCount(call);
        }
        if (call.lambda() && !takesLambda) {
            throw new QueryException(ILLEGAL_TYPE_OF_ARGUMENT, "Function " + name() + " does not take a lambda");
        }
        if (!seesNulls && DynamicArguments.areIn(call)) {
            return DynamicArguments.bind(call, this::bind).signed(signature(call.arguments()));
        }
        Function<Invocation, Term> onBytes = bytesRule;
        Term onText = bind(call, rule);
        Term term = onBytes == null
                ? onText
                : bind(call, each -> guarded(each, onBytes)).withTextOnly(onText);
        // The session's zone may change the result without showing in any type.
        ZoneId zone = call.environment().zone();
        return term.signed(signature(
                zone == null
                        ? call.arguments()
                        : Lists.concat(call.arguments(), List.of(Term.constant(Types.STRING, zone.getId())))));
    }

    private Term guarded(Invocation call, Function<Invocation, Term> onBytes) {
        Term onText = rule.apply(call);
        Term general = onBytes.apply(call);
        List<Primitive> hasBytes = call.arguments().stream()
                .filter(term ->
                        Types.holdsStrings(term.type()) && (term.constant() == null || Bytes.areIn(term.known())))
                .map(Bytes::test)
                .toList();
        return hasBytes.isEmpty() || general.equals(onText)
                ? onText
                : Bytes.unless(onText, Operator.OR.of(hasBytes), general);
    }

    private Term bind(Invocation call, Function<Invocation, Term> meaning) {
        if (seesNulls) {
            return meaning.apply(call);
        }
        if (call.types().stream().anyMatch(type -> type.base() == Types.NOTHING)) {
            boolean isNull = call.types().stream().anyMatch(type -> type.plain().equals(Types.NULL));
            return Term.constant(isNull ? Types.NULL : Types.NOTHING, null);
        }
        Term result = applyRule(
                call.with(call.arguments().stream()
                        .map(ScalarFunction::withoutWrappers)
                        .toList()),
                meaning);
        if (call.types().stream().anyMatch(Type::isNullable)) {
            if (!takesDefaults && !result.type().canBeNull()) {
                throw call.illegalTypes();
            }
            // A result that cannot be NULL, such as an array, is that for the arguments' defaults.
            result = result.type().canBeNull()
                    ? nullIfAnyIsNull(call.arguments(), result)
                    : result.on(call.arguments().stream()
                            .map(term -> term.type().isNullable()
                                    ? term.orDefault(term.type().base())
                                    : term)
                            .toList());
        }
        return keepsLowCardinality(call, result.type()) ? result.as(new Type.LowCardinality(result.type())) : result;
    }

    /** A rule that looks at a constant must not find NULL there, so a NULL constant is passed as a plain value. */
    private static Term withoutWrappers(Term term) {
        return new Term(
                term.type().base(),
                term.value(),
                term.test(),
                term.known() == null ? null : term.constant(),
                term.keepsNull());
    }

    /** A function that takes no Enum gets the member's name. */
    private static Term applyRule(Invocation call, Function<Invocation, Term> rule) {
        try {
            return rule.apply(call);
        } catch (QueryException failure) {
            if (failure.code() != ILLEGAL_TYPE_OF_ARGUMENT
                    || call.size() == 0
                    || !(call.type(0) instanceof Type.Enumeration)) {
                throw failure;
            }
            List<Term> rest = call.arguments().subList(1, call.size());
            return rule.apply(call.with(Lists.concat(List.of(Term.argument(1, Types.STRING, null)), rest)))
                    .on(Lists.concat(List.of(Casts.to(call.get(0), Types.STRING)), rest));
        }
    }

    private static Term nullIfAnyIsNull(List<Term> arguments, Term result) {
        Type type = result.type().orNull();
        if (result.keepsNull() && result.constant() == null) {
            return result.as(type);
        }
        List<Primitive> isNull = arguments.stream()
                .filter(term -> term.type().isNullable())
                .map(Operator.IS_NULL::of)
                .toList();
        return Term.of(type, "CASE WHEN %s THEN NULL ELSE %s END", Operator.OR.of(isNull), result)
                .keepingNull();
    }

    /** ClickHouse works on the dictionary when it is the only argument that is not constant. */
    private static boolean keepsLowCardinality(Invocation call, Type result) {
        List<Term> varying = call.arguments().stream()
                .filter(term -> term.constant() == null)
                .toList();
        return varying.size() <= 1
                && (varying.isEmpty() ? call.arguments() : varying)
                        .stream().anyMatch(term -> term.type() instanceof Type.LowCardinality)
                && result.plain().equals(result)
                && result.canBeNull()
                && !Types.isDecimal(result)
                && !(result.base() instanceof Type.DateTime64)
                && !(result.base() instanceof Type.Enumeration);
    }
}
