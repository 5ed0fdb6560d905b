package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_TEXT;
import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.freshet.error.ErrorCode.TYPE_MISMATCH;
import static dev.freshet.function.Invocation.MANY;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.AddressConversions;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Ordering;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.function.cast.TextConversions;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Comparisons and IN lists. */
public final class ComparisonFunctions {
    private static final Map<String, Operator> OPERATORS = Map.of(
            "equals",
            Operator.EQUAL,
            "notEquals",
            Operator.NOT_EQUAL,
            "less",
            Operator.LESS,
            "lessOrEquals",
            Operator.LESS_OR_EQUAL,
            "greater",
            Operator.GREATER,
            "greaterOrEquals",
            Operator.GREATER_OR_EQUAL);

    private static final Pattern TIME_OF_DAY = Pattern.compile("[ T].*[1-9]");

    private ComparisonFunctions() {}

    static void declare(Functions.Registry table) {
        OPERATORS.forEach(
                (name, operator) -> table.scalar(name, 2).is(call -> compare(call.get(0), operator, call.get(1))));
        table.scalar("isNotDistinctFrom", 2).seesNulls().is(call -> {
            List<Term> sides = comparable(call.get(0), call.get(1));
            return Term.condition("%s IS NOT DISTINCT FROM %s", sides.get(0), sides.get(1));
        });
        table.scalar("in", 1, MANY).seesNulls().is(call -> in(call, false));
        table.scalar("notIn", 1, MANY).seesNulls().is(call -> in(call, true));
    }

    /** The type in which values of two types are compared. */
    public static Type commonType(Type left, Type right) {
        if (Types.isDynamic(left) || Types.isDynamic(right)) {
            throw new QueryException(
                    ILLEGAL_TYPE_OF_ARGUMENT,
                    "A JSON path without a type cannot be compared here. Cast it, as in path::UInt64");
        }
        return Supertypes.lossless(List.of(left, right)).orElseGet(() -> {
            if (!Types.isNumber(left) || !Types.isNumber(right)) {
                return Supertypes.of(List.of(left, right));
            }
            Type wide = Types.isFloat(left) || Types.isFloat(right) ? Types.FLOAT64 : Types.INT128;
            return wide.orNullIf(left.isNullable() || right.isNullable());
        });
    }

    static Term compare(Term left, Operator operator, Term right) {
        if (left.type() instanceof Type.Tuple tuple
                && right.type() instanceof Type.Tuple other
                && tuple.fields().size() == other.fields().size()
                && !tuple.fields().isEmpty()) {
            return Stream.concat(tuple.fields().stream(), other.fields().stream())
                            .anyMatch(Types.NULL::equals)
                    ? Term.constant(Types.NULL, null)
                    : compareFields(left, operator, right, 0);
        }
        List<Term> sides = comparable(left, right);
        if (sides.get(0).type() instanceof Type.Tuple tuple && !tuple.fields().isEmpty()) {
            return compare(sides.get(0), operator, sides.get(1));
        }
        if (mayRound(left, right) || mayRound(right, left)) {
            return compareExactly(left, operator, right, compare(sides.get(0), operator, sides.get(1)));
        }
        boolean orders = operator != Operator.EQUAL && operator != Operator.NOT_EQUAL;
        Term a = orders ? Ordering.key(sides.get(0)) : sides.get(0);
        Term b = orders ? Ordering.key(sides.get(1)) : sides.get(1);
        // DuckDB's NaN equals itself and is the greatest number. ClickHouse's is neither.
        Term greater = operator == Operator.NOT_EQUAL || isLess(operator) ? b : a;
        boolean mayBeNan = Types.isFloat(greater.type())
                && !isOrdinaryConstant(greater)
                && !(operator == Operator.EQUAL && isOrdinaryConstant(b))
                && !(operator == Operator.NOT_EQUAL && isOrdinaryConstant(a));
        if (!mayBeNan) {
            return Term.condition(operator.of(a, b)).keepingNull();
        }
        Term guarded = Term.condition(
                operator == Operator.NOT_EQUAL ? "%s OR isnan(%s)" : "%s AND NOT isnan(%s)",
                operator.of(a, b),
                greater);
        return a.constant() != null || b.constant() != null ? guarded.keepingNull() : guarded;
    }

    /** Whether an integer may seem to equal a float only because it was rounded to one. */
    private static boolean mayRound(Term integer, Term floating) {
        return integer.type().base() instanceof Type.Int type
                && type.bits() >= 64
                && Types.isFloat(floating.type())
                && Stream.of(integer, floating)
                        .noneMatch(term ->
                                term.known() instanceof Number number && Math.abs(number.doubleValue()) < 0x1p53);
    }

    /** Where the two are equal as floats, the float is a whole number, and they are compared as integers. */
    private static Term compareExactly(Term left, Operator operator, Term right, Term asFloats) {
        Primitive whole = operator.of(
                Primitive.of("TRY_CAST(%s AS HUGEINT)", left), Primitive.of("TRY_CAST(%s AS HUGEINT)", right));
        // An equality stays a conjunction, by which DuckDB can still join.
        return operator == Operator.EQUAL
                ? Term.condition("%s AND coalesce(%s, true)", asFloats.test(), whole)
                : Term.condition(
                        "coalesce(CASE WHEN %s::DOUBLE = %s::DOUBLE THEN %s END, %s)",
                        left, right, whole, asFloats.test());
    }

    private static boolean isLess(Operator operator) {
        return operator == Operator.LESS || operator == Operator.LESS_OR_EQUAL;
    }

    private static boolean isOrdinaryConstant(Term term) {
        return term.known() instanceof Number number && !Double.isNaN(number.doubleValue());
    }

    /** Field by field, so that each pair is converted by its own rule and NULLs count as in any comparison. */
    private static Term compareFields(Term left, Operator operator, Term right, int index) {
        Term a = left.field(index);
        Term b = right.field(index);
        boolean nullable = a.type().isNullable() || b.type().isNullable();
        Term x = a.as(a.type().base());
        Term y = b.as(b.type().base());
        if (index == ((Type.Tuple) left.type()).fields().size() - 1) {
            Term last = compare(x, operator, y);
            return last.as(last.type().orNullIf(nullable));
        }
        Term rest = compareFields(left, operator, right, index + 1);
        Term whole = switch (operator) {
            case EQUAL ->
                Term.condition("%s AND %s", compare(x, Operator.EQUAL, y).test(), rest.test());
            case NOT_EQUAL -> Term.condition("%s OR %s", compare(x, operator, y).test(), rest.test());
            default ->
                Term.condition(
                        "%s OR (%s AND %s)",
                        compare(x, isLess(operator) ? Operator.LESS : Operator.GREATER, y)
                                .test(),
                        compare(x, Operator.EQUAL, y).test(),
                        rest.test());
        };
        return whole.as(Types.UINT8.orNullIf(nullable || rest.type().isNullable()));
    }

    /** Both sides in types that DuckDB compares as ClickHouse does. Where possible a column stays bare, so that scans prune. */
    private static List<Term> comparable(Term left, Term right) {
        // A constant gives way first, so that the other side can keep its type.
        Term b = right.constant() == null ? right : adapt(right, left.type().base());
        Term a = adapt(left, b.type().base());
        b = adapt(b, a.type().base());
        boolean integers = Types.isInteger(a.type()) && Types.isInteger(b.type());
        boolean intervals = a.type().base() instanceof Type.Interval && b.type().base() instanceof Type.Interval;
        if (integers
                || (!intervals
                        && !Types.isDynamic(a.type())
                        && !Types.isDynamic(b.type())
                        && SqlTypes.areSame(a.type(), b.type()))) {
            return List.of(a, b);
        }
        Type common = commonType(a.type(), b.type());
        return List.of(Casts.to(a, common), Casts.to(b, common));
    }

    /** A string constant is read as the other side's type; enums and instants meet numbers as numbers. */
    private static Term adapt(Term term, Type other) {
        Type type = term.type().base();
        Object value = term.known();
        if (type == Types.STRING && value instanceof String text && other != Types.STRING && other != Types.NOTHING) {
            Read read = read(text, other);
            return Term.constant(read.type(), read.value());
        }
        if (value instanceof Long number
                && type instanceof Type.Int
                && other instanceof Type.Int integer
                && integer.holds(BigInteger.valueOf(number))) {
            return Casts.to(term, other);
        }
        if (type.equals(AddressConversions.BYTES) && other == Types.IPV6) {
            return Casts.to(term, other.orNullIf(term.type().isNullable()));
        }
        if (type instanceof Type.Enumeration || type instanceof Type.FixedString) {
            return type.equals(other) || (Types.isNumber(other) && type instanceof Type.Enumeration)
                    ? term.as(Types.isNumber(other) ? Types.INT16 : type)
                    : TextConversions.print(term)
                            .as(Types.STRING.orNullIf(term.type().isNullable()));
        }
        boolean meetsNumber =
                (Types.isMoment(type) || type instanceof Type.Interval || type == Types.IPV4) && Types.isNumber(other);
        return meetsNumber
                ? Casts.to(
                        term,
                        (type instanceof Type.DateTime64 ? Types.FLOAT64 : Types.INT64)
                                .orNullIf(term.type().isNullable()))
                : term;
    }

    /** A string constant as a value of some type. */
    public record Read(Type type, @Nullable Object value) {}

    /** Reads the text as the type that it is compared with, or as a wider one. It stays a String if no such value equals it. */
    public static Read read(String text, Type type) {
        boolean compareAsText = (type instanceof Type.Enumeration enumeration
                        && enumeration.numberOf(text).isEmpty())
                || (type instanceof Type.FixedString fixed && ByteStrings.bytes(text).length > fixed.length());
        if (compareAsText) {
            return new Read(Types.STRING, text);
        }
        try {
            Type wide = type instanceof Type.Int integer && integer.bits() < 64 ? Types.INT64 : type;
            Object value = Casts.parse(wide, text);
            // A date that is compared with a time of day counts as its midnight.
            if (value instanceof LocalDate && TIME_OF_DAY.matcher(text).find()) {
                Type time = new Type.DateTime64(6, null);
                return new Read(time, Casts.parse(time, text));
            }
            return new Read(wide, value);
        } catch (QueryException bad) {
            throw bad.code() == CANNOT_PARSE_TEXT
                    ? new QueryException(
                            TYPE_MISMATCH,
                            "Cannot convert the string %s to the type %s".formatted(Quoting.string(text), type))
                    : bad;
        }
    }

    /** The arguments are the value and then the list's members. NULL is in no list, and a NULL member matches nothing. */
    private static Term in(Invocation call, boolean negated) {
        Term value = call.get(0);
        Type type = Types.UINT8.orNullIf(value.type().isNullable());
        Map<Primitive, List<Term>> membersByValue = new LinkedHashMap<>();
        List<Primitive> tests = new ArrayList<>();
        for (Term member : call.arguments().subList(1, call.size())) {
            if (member.type().base() == Types.NOTHING || value.type().base() == Types.NOTHING) {
                continue;
            }
            if (value.type().plain() instanceof Type.Tuple || member.type().isNullable()) {
                tests.add(Primitive.of(
                        "coalesce(%s, false)",
                        call.call("equals", value, member).test()));
            } else {
                List<Term> sides = comparable(value, member);
                membersByValue
                        .computeIfAbsent(sides.get(0).value(), key -> new ArrayList<>())
                        .add(sides.get(1));
            }
        }
        boolean keepsNull = tests.isEmpty() && !membersByValue.isEmpty();
        membersByValue.forEach((sought, members) -> tests.add(Operator.IN.of(sought, members)));
        Primitive found = tests.isEmpty() ? Primitive.of("false") : Operator.OR.of(tests);
        Primitive test = negated ? Operator.NOT.of(found) : found;
        return (keepsNull || !type.isNullable()
                        ? Term.condition(test)
                        : Term.condition("CASE WHEN %s IS NOT NULL THEN %s END", value, test))
                .as(type);
    }
}
