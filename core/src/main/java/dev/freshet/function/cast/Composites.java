package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.freshet.error.ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH;

import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Terms on arrays and tuples that casts and functions share. */
public final class Composites {
    private Composites() {}

    /** The array of the body's values for each element. It is the same array if the body leaves the element as it is. */
    public static Term map(Term array, Type element, String name, UnaryOperator<Term> body) {
        Term parameter = Term.of(element, name);
        Term result = body.apply(parameter);
        Type type = new Type.Array(result.type());
        return result.value().equals(parameter.value())
                ? array.as(type)
                : Term.of(type, "list_transform(%s, lambda %s: %s)", array, parameter, result);
    }

    /** The type of an array's elements. */
    public static Type element(Term array) {
        return ((Type.Array) array.type().plain()).element();
    }

    /** One array of tuples from arrays that must have the same size. */
    public static Term zip(List<Term> arrays) {
        List<Type> elements = new ArrayList<>();
        for (Term array : arrays) {
            if (!(array.type().plain() instanceof Type.Array type)) {
                throw new QueryException(
                        ILLEGAL_TYPE_OF_ARGUMENT, "Illegal type " + array.type() + ": expected an Array");
            }
            elements.add(type.element());
        }
        Term zipped = Term.cast(new Type.Array(new Type.Tuple(elements)), "list_zip(%s)", arrays);
        List<Primitive> sameSize = arrays.stream()
                .skip(1)
                .map(array -> Primitive.of("len(%s) = len(%s)", array, arrays.get(0)))
                .toList();
        Primitive failure =
                Primitive.failure(SIZES_OF_ARRAYS_DONT_MATCH, "Arrays that go in step must have the same size");
        return sameSize.isEmpty()
                ? zipped
                : Term.of(
                        zipped.type(), "CASE WHEN %s THEN %s ELSE %s END", Operator.AND.of(sameSize), zipped, failure);
    }

    /** The texts with commas between them, in brackets. A NULL text is left out. */
    public static Term joined(List<?> texts, String open, String close) {
        List<Object> parts = new ArrayList<>();
        texts.forEach(text -> parts.addAll(parts.isEmpty() ? List.of(text) : List.of(",", text)));
        return Term.of(Types.STRING, "concat(%s, %s, %s)", open, parts, close);
    }

    /** The elements of an array of texts with commas between them, in brackets. */
    public static Term joined(Term texts, String open, String close) {
        return Term.of(Types.STRING, "concat(%s, array_to_string(%s, ','), %s)", open, texts, close);
    }
}
