package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.CANNOT_CONVERT_TYPE;
import static dev.freshet.error.ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;
import static dev.freshet.error.ErrorCode.UNKNOWN_ELEMENT_OF_ENUM;

import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.AggregateStates;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueConverter;
import dev.freshet.type.ValueParser;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** ClickHouse's CAST between any two types. */
public final class Casts {
    private Casts() {}

    public static Term to(Term term, Type target) {
        Type from = term.type();
        if (from.plain().equals(target.plain())) {
            return term.as(target);
        }
        if (Types.isDynamic(from)) {
            return JsonConversions.fromDynamic(term, target, 0);
        }
        if (Types.isDynamic(target) && from.base() != Types.NOTHING) {
            return JsonConversions.toDynamic(term);
        }
        if (term.constant() != null) {
            Object value = term.constant().value();
            if (value == null && target.isNullable()) {
                return Term.constant(target, null);
            }
            if (value != null && folds(from.base(), target)) {
                return Term.constant(
                        target,
                        value instanceof String text
                                ? parse(target.base(), text)
                                : ValueConverter.convert(value, from.base(), target.base()));
            }
        }
        if (from.isNullable() && !target.isNullable()) {
            Primitive failure = Primitive.failure(
                    CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN, "Cannot convert NULL to the type " + target);
            return to(Term.of(from.base(), "coalesce(%s, %s)", term, failure), target);
        }
        if (isParsed(from, target)) {
            return TextConversions.parse(term, target.base(), true).as(target);
        }
        Term result = betweenBases(term.as(from.base()), target.base());
        return from.isNullable() && !result.keepsNull()
                ? Term.of(target, "CASE WHEN %s IS NOT NULL THEN %s END", term, result)
                        .keepingNull()
                : result.as(target);
    }

    /** What a cast makes of a text. As in ClickHouse, a time may have any layout that parseDateTimeBestEffort reads. */
    public static @Nullable Object parse(Type type, String text) {
        try {
            return ValueParser.parse(type, text);
        } catch (QueryException failure) {
            if (!(type.base() instanceof Type.Moment moment) || failure.code() != CANNOT_PARSE_DATETIME) {
                throw failure;
            }
            return BestEffortDates.parse(text, moment, false).orElseThrow(() -> failure);
        }
    }

    /** Converts as an INSERT does: NULL becomes the default of a type that cannot hold it, and bad text is an error. */
    public static Term forStorage(Term term, Type target) {
        if (isParsed(term.type(), target)) {
            return TextConversions.parse(term, target.base(), false).as(target);
        }
        if (!term.type().isNullable() || target.isNullable()) {
            return to(term, target);
        }
        if (term.type().base() == Types.NOTHING) {
            return Term.defaultOf(target);
        }
        return term.let(value -> Term.of(
                target,
                "CASE WHEN %s IS NULL THEN %s ELSE %s END",
                value,
                Term.defaultOf(target),
                to(Term.of(value.type().base(), value.value()), target)));
    }

    /** Whether text is parsed into a Nullable type. Sixteen bytes are an IPv6 address as they stand. */
    private static boolean isParsed(Type from, Type target) {
        return Types.isString(from)
                && target.isNullable()
                && !Types.isString(target)
                && !(from.base().equals(AddressConversions.BYTES) && target.base() == Types.IPV6);
    }

    /** The conversions of constants that are done at once, so that errors have a place and ranges can prune. */
    private static boolean folds(Type from, Type target) {
        Type to = target.base();
        if (from == Types.STRING) {
            return !target.isNullable() && !(to instanceof Type.AggregateState || to instanceof Type.Interval);
        }
        // A float literal keeps its written digits: 19.99 is 19.99, not the 19.98 that cutting its binary value gives.
        return Types.isNumber(from)
                && (Types.isDecimal(to) || (Types.isInteger(from) && (to instanceof Type.Int || Types.isFloat(to))));
    }

    private static Term betweenBases(Term term, Type to) {
        Type from = term.type();
        if (from.equals(to)) {
            return term;
        }
        if (from == Types.NOTHING) {
            return Term.cast(to, "CAST(%s AS VARCHAR)", term).keepingNull();
        }
        if (to instanceof Type.AggregateState || (from instanceof Type.AggregateState)) {
            if (from instanceof Type.AggregateState left
                    && to instanceof Type.AggregateState right
                    && AggregateStates.DECLARED.areInterchangeable(left, right)) {
                return term.as(to);
            }
            throw impossible(from, to);
        }
        Optional<Term> address = AddressConversions.between(term, to);
        if (address.isPresent()) {
            return address.get();
        }
        if (to == Types.STRING) {
            return TextConversions.print(term);
        }
        if (to instanceof Type.FixedString fixed) {
            return TextConversions.pad(TextConversions.print(term), fixed);
        }
        if (Types.isString(from)) {
            return TextConversions.parse(term, to, false);
        }
        if (to instanceof Type.Json json) {
            return JsonConversions.toObject(term, json);
        }
        if (from instanceof Type.Json) {
            throw impossible(from, to);
        }
        if (to instanceof Type.Enumeration enumeration) {
            return toEnum(term, enumeration);
        }
        if (Types.isTemporal(to)) {
            return TimeConversions.to(term, to);
        }
        if (Types.isNumber(to)) {
            return NumberConversions.to(asNumber(term, to), to);
        }
        if (to == Types.IPV4 && Types.isInteger(from)) {
            return NumberConversions.to(term, Types.UINT32).as(to);
        }
        if (to instanceof Type.Interval wanted && from instanceof Type.Interval given) {
            boolean finer = wanted.unit().compareTo(given.unit()) < 0;
            long factor = (finer
                            ? given.unit().countOf(wanted.unit())
                            : wanted.unit().countOf(given.unit()))
                    .orElseThrow(() -> impossible(from, to));
            return Term.of(to, finer ? "%s * %s" : "%s // %s", term, factor).keepingNull();
        }
        if (to instanceof Type.Interval && Types.isNumber(from)) {
            return NumberConversions.to(term, Types.INT64).as(to);
        }
        return betweenComposites(term, to);
    }

    private static Term asNumber(Term term, Type to) {
        Type from = term.type();
        if (Types.isNumber(from)) {
            return term;
        }
        if (Types.isTemporal(from)) {
            return TimeConversions.toNumber(term);
        }
        if (from instanceof Type.Enumeration) {
            return term.as(Types.INT16);
        }
        if (from instanceof Type.Interval) {
            return term.as(Types.INT64);
        }
        if (from == Types.IPV4) {
            return term.as(Types.UINT32);
        }
        if (from == Types.UUID && to.equals(Types.UINT128)) {
            return Term.of(
                    to,
                    "let(digits, replace(%s::VARCHAR, '-', ''), (('0x' || left(digits, 16))::UBIGINT::UHUGEINT << 64::UHUGEINT) | ('0x' || right(digits, 16))::UBIGINT::UHUGEINT)",
                    term);
        }
        throw impossible(from, to);
    }

    private static Term toEnum(Term term, Type.Enumeration to) {
        if (term.type() instanceof Type.Enumeration from) {
            // A member goes by its name. If that is gone and its number has a new name, it was renamed.
            SortedMap<Long, String> names = new TreeMap<>(from.members());
            names.replaceAll((number, name) -> {
                String renamed = to.members().get(number);
                return to.numberOf(name).isEmpty()
                                && renamed != null
                                && from.numberOf(renamed).isEmpty()
                        ? renamed
                        : name;
            });
            return TextConversions.parse(
                    TextConversions.print(term.as(new Type.Enumeration(from.bits(), names))), to, false);
        }
        if (Types.isFloat(term.type())) {
            return toEnum(NumberConversions.to(term, Types.INT64), to);
        }
        if (!Types.isInteger(term.type())) {
            throw impossible(term.type(), to);
        }
        List<Long> numbers = List.copyOf(to.members().keySet());
        return term.let(value -> Term.cast(
                to,
                "CASE WHEN %1 IN (%2) THEN %1 ELSE %3 END",
                value,
                numbers,
                Primitive.failure(UNKNOWN_ELEMENT_OF_ENUM, to + " has no element ", value)));
    }

    private static Term betweenComposites(Term term, Type to) {
        Type source = SqlTypes.layout(term.type());
        Type target = SqlTypes.layout(to);
        if (to instanceof Type.Mapping
                && source instanceof Type.Tuple pair
                && pair.fields().size() == 2) {
            return term.let(both -> to(Composites.zip(both.fields()), to));
        }
        if (source instanceof Type.Array left && target instanceof Type.Array right) {
            return Composites.map(term, left.element(), "e", element -> to(element, right.element()))
                    .as(to);
        }
        if (source instanceof Type.Tuple left
                && target instanceof Type.Tuple right
                && left.fields().size() == right.fields().size()) {
            return term.let(tuple -> Term.of(
                    to,
                    Primitive.tuple(IntStream.range(0, left.fields().size())
                            .mapToObj(i -> to(tuple.field(i), right.fields().get(i)))
                            .toList())));
        }
        throw impossible(term.type(), to);
    }

    static QueryException impossible(Type from, Type to) {
        return new QueryException(CANNOT_CONVERT_TYPE, "Cannot convert " + from + " to " + to);
    }
}
