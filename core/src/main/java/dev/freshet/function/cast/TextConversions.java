package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.TOO_LARGE_STRING_SIZE;

import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Casts to and from text. */
public final class TextConversions {
    private TextConversions() {}

    /**
     * DuckDB's casts are more forgiving than ClickHouse's ('3.9' is 4, '01/02/03' is a date), so they get only text of
     * the usual form. The rest goes to {@link ValueParser}, which is exact and words the errors.
     */
    public static Term parse(Term text, Type target, boolean nullIfBad) {
        return parse(text, target, nullIfBad, nullIfBad ? "freshet_cast_or_null" : "freshet_cast");
    }

    /** Parses for the -OrNull and -OrZero functions, which unlike a cast read only times that start with the year. */
    public static Term parseOrNull(Term text, Type target) {
        return parse(text, target, true, "freshet_parse_or_null");
    }

    private static Term parse(Term text, Type target, boolean nullIfBad, String function) {
        Term trimmed = text.type().base() instanceof Type.FixedString
                ? print(text.as(text.type().base()))
                : text;

        return trimmed.let(x -> parse(x, target, Primitive.call(function, x, target.toString())))
                .as(target.orNullIf(nullIfBad))
                .keepingNull();
    }

    /** Parses text in the usual form directly. For any other, {@code exact} gives the value as {@link EngineText}. */
    public static Term parse(Term text, Type target, Primitive exact) {
        Term slow = EngineText.value(Term.of(Types.STRING, exact), target);
        return usualForm(text, target)
                .map(fast -> Term.of(target, "coalesce(%s, %s)", fast, slow))
                .orElse(slow);
    }

    /** The value of text in the usual form, and NULL for any other. */
    private static Optional<Primitive> usualForm(Term text, Type target) {
        if (target instanceof Type.Enumeration enumeration) {
            return Optional.of(byMember(
                    text, enumeration, (number, name) -> Stream.of(name, Primitive.of("%s::SMALLINT", number))));
        }
        if (target == Types.BOOL) {
            return Optional.of(Primitive.of(
                    "CASE WHEN %1 IN ('true', '1') THEN 1::UTINYINT WHEN %1 IN ('false', '0') THEN 0::UTINYINT END",
                    text));
        }
        Optional<Primitive> usual = UsualText.of(text, target);
        if (target instanceof Type.Int integer) {
            // The quick reader takes 18 digits. A longer number is the usual form if it prints the same.
            Primitive printsSame = Primitive.of(
                    "CASE WHEN strlen(%2) > 18 THEN CASE WHEN %1::VARCHAR = %2 THEN %1 END END",
                    Primitive.of("TRY_CAST(%s AS %s)", text, target), text);
            return usual.map(
                    quick -> integer.bits() < Long.SIZE ? quick : Primitive.call("coalesce", quick, printsSame));
        }
        Primitive cast = Primitive.of("TRY_CAST(%s AS %s)", text, target);
        if (target == Types.UUID) {
            return Optional.of(Primitive.of("CASE WHEN %1::VARCHAR = %2 THEN %1 END", cast, text));
        }
        // The quick reader leaves out numbers of many digits.
        Optional<Primitive> matched = pattern(target)
                .map(pattern -> Primitive.of("CASE WHEN regexp_full_match(%s, %s) THEN %s END", text, pattern, cast));
        return usual.isPresent() && matched.isPresent()
                ? Optional.of(Primitive.call("coalesce", usual.get(), matched.get()))
                : usual.or(() -> matched);
    }

    /** Looks the value up among the members of an Enum. The function gives the key and the result for each. */
    private static Primitive byMember(Term value, Type.Enumeration type, BiFunction<Long, String, Stream<?>> pair) {
        List<?> pairs = type.members().entrySet().stream()
                .flatMap(member -> pair.apply(member.getKey(), member.getValue()))
                .toList();
        return Operator.SWITCH.of(value, pairs, Primitive.Untyped.NULL);
    }

    private static Optional<String> pattern(Type target) {
        if (target instanceof Type.Floating) {
            return Optional.of("-?\\d+(\\.\\d+)?");
        }
        if (target instanceof Type.Decimal decimal) {
            return Optional.of((decimal.precision() > decimal.scale()
                            ? "-?\\d{1," + (decimal.precision() - decimal.scale()) + "}"
                            : "-?0")
                    + fraction(decimal.scale()));
        }
        return Optional.empty();
    }

    private static String fraction(int digits) {
        return digits == 0 ? "" : "(\\.\\d{1," + digits + "})?";
    }

    /** What toString gives for a value that is not NULL. */
    public static Term print(Term term) {
        Type type = term.type().base();
        if (type == Types.STRING) {
            return term;
        }
        if (type instanceof Type.Json) {
            return JsonConversions.toJson(term);
        }
        if (Types.isDynamic(type)) {
            return Casts.to(term.as(Types.DYNAMIC), Types.STRING.orNull()).as(Types.STRING);
        }
        if (!type.canBeNull()) { // Quoting spreads each string, so that the pieces can be joined as text.
            return Types.holdsStrings(type) ? Bytes.gather(printComposite(term)) : printComposite(term);
        }
        return term.let(x -> Term.of(Types.STRING, printScalar(x, type))).keepingNull();
    }

    private static Primitive printScalar(Term x, Type type) {
        if (type instanceof Type.FixedString) {
            UnaryOperator<Term> trim = text -> Term.of(Types.STRING, "rtrim(%s, chr(0))", text);
            return Bytes.unless(
                            trim.apply(x),
                            Bytes.test(x),
                            Bytes.gather(trim.apply(Bytes.spread(x, Bytes.Unit.CHARACTER))))
                    .value();
        }
        if (type instanceof Type.Floating floating) {
            return Primitive.call("freshet_float" + floating.bits() + "_text", x);
        }
        if (type == Types.BOOL) {
            return Primitive.of("CAST(%s <> 0 AS VARCHAR)", x);
        }
        if (type instanceof Type.Decimal decimal && decimal.scale() > 0) {
            // With no room for a whole digit DuckDB prints .5 for 0.5.
            return Primitive.of("rtrim(rtrim(%s::%s::VARCHAR, '0'), '.')", x, new Type.Decimal(38, decimal.scale()));
        }
        if (type instanceof Type.Moment moment) {
            Primitive whole = Primitive.of("strftime(%s, '%Y-%m-%d %H:%M:%S')", TimeConversions.local(x));
            return moment.precision() == 0
                    ? whole
                    : Primitive.of("%s || '.' || left(strftime(%s, '%n'), %s)", whole, x, moment.precision());
        }
        if (type instanceof Type.Enumeration enumeration) {
            return byMember(x, enumeration, (number, name) -> Stream.of(number, name));
        }
        if (type == Types.IPV6) {
            return AddressConversions.print(x).value();
        }
        if (type == Types.IPV4) {
            IntFunction<Primitive> octet = shift -> Primitive.of("(%s >> %s) & 255", x, shift);
            return Operator.CONCAT.of(octet.apply(24), ".", octet.apply(16), ".", octet.apply(8), ".", octet.apply(0));
        }
        return Primitive.of("CAST(%s AS VARCHAR)", x);
    }

    private static Term printComposite(Term term) {
        Type type = term.type().base();
        if (type instanceof Type.Array array) {
            return Composites.joined(
                    Composites.map(term, array.element(), "e", TextConversions::printQuoted), "[", "]");
        }
        if (type instanceof Type.Mapping map) {
            UnaryOperator<Term> pair = entry -> Term.of(
                    Types.STRING, Operator.CONCAT.of(printQuoted(entry.field(0)), ":", printQuoted(entry.field(1))));
            return Composites.joined(Composites.map(term, map.entries().element(), "e", pair), "{", "}");
        }
        if (!(type instanceof Type.Tuple)) {
            throw Casts.impossible(type, Types.STRING);
        }
        return term.let(x -> Composites.joined(
                x.fields().stream().map(TextConversions::printQuoted).toList(), "(", ")"));
    }

    private static Term printQuoted(Term term) {
        Type type = term.type().base();
        if (Types.isDynamic(type) || type instanceof Type.Json) {
            return term.let(x -> Term.of(
                    Types.STRING,
                    "coalesce(CASE WHEN %2 THEN freshet_quote(%1) ELSE %1 END, 'NULL')",
                    print(x),
                    type instanceof Type.Json ? true : Primitive.of("json_type(%s) IN ('VARCHAR', 'OBJECT')", x)));
        }
        Term text = type instanceof Type.FixedString ? term : type.canBeNull() ? print(term) : printComposite(term);
        boolean bare = ValuePrinter.isBare(type) || ValuePrinter.isComposite(type) || type == Types.NOTHING;
        return Term.of(Types.STRING, bare ? "coalesce(%s, 'NULL')" : "coalesce(freshet_quote(%s), 'NULL')", text);
    }

    static Term pad(Term text, Type.FixedString target) {
        return text.let(x -> Bytes.unless(
                        pad(x, "strlen", target, x),
                        Bytes.test(x),
                        Bytes.gather(Bytes.spread(x, Bytes.Unit.BYTE).let(spread -> pad(spread, "length", target, x)))))
                .keepingNull();
    }

    private static Term pad(Term text, String size, Type.FixedString target, Term original) {
        Primitive missing = Operator.SUBTRACT.of(target.length(), Primitive.call(size, text));
        return Term.of(
                target,
                "CASE WHEN %1 < 0 THEN %2 ELSE %3 || repeat(chr(0), %1) END",
                missing,
                Primitive.failure(TOO_LARGE_STRING_SIZE, "The string is too long for " + target + ": ", original),
                text);
    }
}
