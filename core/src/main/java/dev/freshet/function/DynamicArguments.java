package dev.freshet.function;

import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.freshet.error.QueryException;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.JsonConversions;
import dev.freshet.function.cast.JsonText;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Lets a function take a path of a JSON column without a cast. The path counts as a String if the function takes one there, and otherwise as a number. */
final class DynamicArguments {
    private static final Pattern CONVERSION =
            Pattern.compile("to(String|U?Int\\d+|Float\\d+|Decimal\\d+|Bool|UUID|IPv\\d|Date|Date32)|toDateTime(64)?");

    private DynamicArguments() {}

    static boolean areIn(Invocation call) {
        return call.types().stream().anyMatch(Types::isDynamic)
                || (call.name().startsWith("JSON")
                        && !call.name().matches("JSON(All.*|SubObject)")
                        && call.size() > 0
                        && call.type(0) instanceof Type.Json);
    }

    /** @param binder binds the function to arguments that are not Dynamic */
    static Term bind(Invocation call, Function<Invocation, Term> binder) {
        if (call.type(0) instanceof Type.Json) {
            return converted(
                    call, binder, term -> term.type() instanceof Type.Json ? Casts.to(term, Types.STRING) : term);
        }
        if (Types.isDynamic(call.type(0)) && CONVERSION.matcher(call.name()).matches()) {
            Type target = converted(call, binder, term -> Types.isDynamic(term.type()) ? term.as(Types.STRING) : term)
                    .type();
            return Casts.to(call.get(0), target);
        }
        if (call.name().equals("toJSONString")) {
            return JsonText.of(call.get(0));
        }
        try {
            return converted(
                    call, binder, term -> Types.isDynamic(term.type()) ? JsonConversions.asArgument(term, true) : term);
        } catch (QueryException notForStrings) {
            try {
                return converted(
                        call,
                        binder,
                        term -> Types.isDynamic(term.type()) ? JsonConversions.asArgument(term, false) : term);
            } catch (QueryException notForNumbers) {
                throw new QueryException(
                        ILLEGAL_TYPE_OF_ARGUMENT,
                        "Function %s needs the type of a JSON path. Cast it, as in path::UInt64"
                                .formatted(call.name()));
            }
        }
    }

    private static Term converted(Invocation call, Function<Invocation, Term> binder, UnaryOperator<Term> conversion) {
        List<Term> values = call.arguments().stream().map(conversion).toList();
        List<Term> places = call.each(i -> Term.argument(
                i + 1,
                values.get(i).type(),
                values.get(i).equals(call.get(i)) ? call.get(i).constant() : null));
        return binder.apply(call.with(places)).on(values);
    }
}
