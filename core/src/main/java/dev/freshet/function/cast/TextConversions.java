package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.TOO_LARGE_STRING_SIZE;
import static java.util.stream.Collectors.joining;

import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.scalar.CompositeFunctions;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Casts to and from text. */
public final class TextConversions {
    private static final String DAY = "(19[7-9]\\d|20\\d\\d)-\\d\\d-\\d\\d";
    private static final String CLOCK = "[ T]([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d";

    private TextConversions() {}

    /**
     * DuckDB's casts are more forgiving than ClickHouse's ('3.9' is 4, '01/02/03' is a date), so they get only text of
     * the usual form. The rest goes to {@link ValueParser}, which is exact and words the errors.
     */
    public static Term parse(Term text, Type target, boolean nullIfBad) {
        return parse(text, target, nullIfBad, nullIfBad ? "freshet_cast_or_null" : "freshet_cast");
    }

    /** For the -OrNull and -OrZero functions, which unlike a cast read only times that start with the year. */
    public static Term parseOrNull(Term text, Type target) {
        return parse(text, target, true, "freshet_parse_or_null");
    }

    private static Term parse(Term text, Type target, boolean nullIfBad, String function) {
        Term trimmed = text.type().base() instanceof Type.FixedString
                ? print(text.as(text.type().base()))
                : text;

        return trimmed.let(x ->
                        parse(x, target, "%s(%s, %s)".formatted(function, x, SqlLiterals.string(target.toString()))))
                .as(target.orNullIf(nullIfBad))
                .keepingNull();
    }

    /** @param exact is SQL that gives the value as {@link EngineText}, and is used for text that is not in the usual form */
    public static Term parse(Term text, Type target, String exact) {
        Term slow = EngineText.value(Term.of(Types.STRING, exact), target);
        return usualForm(text, target)
                .map(fast -> Term.of(target, "coalesce(%s, %s)", fast, slow))
                .orElse(slow);
    }

    /** SQL that gives the value of text in the usual form, and NULL for any other. */
    private static Optional<String> usualForm(Term text, Type target) {
        if (target instanceof Type.Enumeration enumeration) {
            return Optional.of(enumeration.members().entrySet().stream()
                    .map(member -> " WHEN %s THEN %d::SMALLINT"
                            .formatted(SqlLiterals.string(member.getValue()), member.getKey()))
                    .collect(joining("", "CASE " + text, " END")));
        }
        if (target == Types.BOOL) {
            return Optional.of(
                    "CASE WHEN %s IN ('true', '1') THEN 1::UTINYINT WHEN %s IN ('false', '0') THEN 0::UTINYINT END"
                            .formatted(text, text));
        }
        String cast = "TRY_CAST(%s AS %s)".formatted(text, SqlTypes.of(target));
        if (target instanceof Type.Int) {
            // Printing the number again takes a quarter of a regular expression's time.
            return Optional.of("CASE WHEN CAST(%s AS VARCHAR) = %s THEN %s END".formatted(cast, text, cast));
        }
        String value = target instanceof Type.Moment moment && !moment.isUtc()
                ? TimeConversions.fromLocal("TRY_CAST(%s AS TIMESTAMP)".formatted(text), moment)
                        .sql()
                : cast;
        return pattern(target)
                .map(pattern -> "CASE WHEN regexp_full_match(%s, '%s') THEN %s END".formatted(text, pattern, value));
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
        if (target instanceof Type.Moment moment) {
            String suffix = moment.isUtc() ? "Z?" : "";
            return Optional.of(DAY + CLOCK + fraction(Math.min(moment.precision(), 6)) + suffix);
        }
        if (target == Types.UUID) {
            return Optional.of("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
        }
        return Types.isDate(target) ? Optional.of(DAY) : Optional.empty();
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
        if (!type.canBeNull()) {
            // Quoting spreads each string, so that the pieces can be joined as text.
            return Types.holdsStrings(type) ? Bytes.gather(printComposite(term)) : printComposite(term);
        }
        return term.let(x -> Term.of(Types.STRING, printScalar(x, type))).keepingNull();
    }

    private static String printScalar(Term x, Type type) {
        if (type instanceof Type.FixedString) {
            UnaryOperator<Term> trim = text -> Term.of(Types.STRING, "rtrim(%s, chr(0))", text);
            return Bytes.unless(
                            trim.apply(x),
                            Bytes.test(x),
                            Bytes.gather(trim.apply(Bytes.spread(x, Bytes.Unit.CHARACTER))))
                    .sql();
        }
        if (type instanceof Type.Floating floating) {
            return "freshet_float%d_text(%s)".formatted(floating.bits(), x);
        }
        if (type == Types.BOOL) {
            return "CAST(%s <> 0 AS VARCHAR)".formatted(x);
        }
        if (type instanceof Type.Decimal decimal && decimal.scale() > 0) {
            // With no room for a whole digit DuckDB prints .5 for 0.5.
            return "rtrim(rtrim(CAST(%s::DECIMAL(38,%d) AS VARCHAR), '0'), '.')".formatted(x, decimal.scale());
        }
        if (type instanceof Type.Moment moment) {
            String whole = "strftime(" + TimeConversions.local(x) + ", '%Y-%m-%d %H:%M:%S')";
            return moment.precision() == 0
                    ? whole
                    : "(" + whole + " || '.' || left(strftime(" + x + ", '%n'), " + moment.precision() + "))";
        }
        if (type instanceof Type.Enumeration enumeration) {
            return enumeration.members().entrySet().stream()
                    .map(member -> " WHEN %d THEN %s".formatted(member.getKey(), SqlLiterals.string(member.getValue())))
                    .collect(joining("", "(CASE " + x, " END)"));
        }
        if (type == Types.IPV4) {
            return IntStream.of(24, 16, 8, 0)
                    .mapToObj(shift -> "((%s >> %d) & 255)".formatted(x, shift))
                    .collect(joining(" || '.' || ", "(", ")"));
        }
        return "CAST(%s AS VARCHAR)".formatted(x);
    }

    private static Term printComposite(Term term) {
        Type type = term.type().base();
        if (type instanceof Type.Array array) {
            return printList(term, printQuoted(Term.of(array.element(), "e")).sql(), "[", "]");
        }
        if (type instanceof Type.Mapping map) {
            Term entry = Term.of(map.entries().element(), "e");
            return printList(
                    term,
                    printQuoted(CompositeFunctions.field(entry, 0)) + " || ':' || "
                            + printQuoted(CompositeFunctions.field(entry, 1)),
                    "{",
                    "}");
        }
        if (!(type instanceof Type.Tuple tuple)) {
            throw Casts.impossible(type, Types.STRING);
        }
        return term.let(x -> Term.of(
                Types.STRING,
                IntStream.range(0, tuple.fields().size())
                        .mapToObj(i -> printQuoted(CompositeFunctions.field(x, i)) + ", ")
                        .collect(joining("',', ", "concat('(', ", "')')"))));
    }

    private static Term printList(Term list, String element, String open, String close) {
        return Term.of(
                Types.STRING,
                "concat('%s', array_to_string(list_transform(%s, lambda e: %s), ','), '%s')",
                open,
                list,
                element,
                close);
    }

    private static Term printQuoted(Term term) {
        Type type = term.type().base();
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
        String missing = "%d - %s(%s)".formatted(target.length(), size, text);
        return Term.of(
                target,
                "(CASE WHEN %s < 0 THEN %s ELSE %s || repeat(chr(0), %s) END)",
                missing,
                SqlLiterals.failure(
                        TOO_LARGE_STRING_SIZE, "The string is too long for " + target + ": ", original.sql()),
                text,
                missing);
    }
}
