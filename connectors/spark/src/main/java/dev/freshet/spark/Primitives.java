package dev.freshet.spark;

import static java.util.Objects.requireNonNull;

import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Set;

/** DuckDB's operators and functions that Spark can compute exactly, in ANSI mode and with UTC for its zone. */
final class Primitives {
    private static final BigInteger SIGN_BIT = BigInteger.ONE.shiftLeft(63);
    private static final Set<String> UNITS =
            Set.of("year", "quarter", "month", "week", "day", "hour", "minute", "second");

    private Primitives() {}

    static Sql number(String digits) {

        BigDecimal value = new BigDecimal(digits);
        Type type = value.scale() == 0 && value.toBigInteger().bitLength() < 64
                ? Types.INT64
                : new Type.Decimal(Type.Decimal.MAX_PRECISION, value.scale());
        return new Sql(Sql.string(digits).as(type).text(), type, digits);
    }

    static Sql compare(Sql left, String operator, Sql right) {
        List<Sql> sides = Sql.alike(List.of(left, right));
        return Sql.of(Types.BOOL, "(%s %s %s)", sides.get(0), operator, sides.get(1));
    }

    static Sql negate(Sql value) {
        return Sql.of(value.type(), "(- %s)", value);
    }

    static Sql arithmetic(Sql left, String operator, Sql right) {
        if (operator.equals("||")) {
            return Sql.of(Types.STRING, "(%s || %s)", left.as(Types.STRING), right.as(Types.STRING));
        }
        if (Types.isTemporal(left.type())) {
            return onTime(left, operator, right);
        }
        Type common = Sql.common(List.of(left, right));
        Sql a = left.as(common);
        Sql b = right.as(common);
        require(Types.isNumber(common) && common != Types.BOOL);
        return switch (operator) {
            case "+", "-" -> Sql.of(common, "(%s %s %s)", a, operator, b);
            case "*" ->
                common instanceof Type.Decimal
                        ? Sql.of(
                                new Type.Decimal(Type.Decimal.MAX_PRECISION, left.scale() + right.scale()),
                                "(%s * %s)",
                                left,
                                right)
                        : Sql.of(common, "(%s * %s)", a, b);
            case "/" -> {
                require(!common.equals(Types.FLOAT32));
                // Spark fails on a divisor of zero, where the answer is inf or nan.
                yield Sql.of(
                        Types.FLOAT64,
                        "CASE WHEN %2$s = 0D THEN %1$s * pow(%2$s, -1D) ELSE %1$s / %2$s END",
                        a.as(Types.FLOAT64),
                        b.as(Types.FLOAT64));
            }
            case "//", "%" -> {
                require(a.isWhole());
                // Spark's div gives a BIGINT, into which a wide quotient would wrap.
                String pattern = operator.equals("%")
                        ? "%1$s %% %2$s"
                        : common.equals(Types.INT64) ? "%1$s div %2$s" : "(%1$s - %1$s %% %2$s) / %2$s";
                yield Sql.of(common, "CAST(" + pattern + " AS %3$s)", a, b, Sql.spell(common));
            }
            default -> lowBits(a, b);
        };
    }

    /** Wide numbers have no bits in Spark, but a mask of the low 64 is a remainder. */
    private static Sql lowBits(Sql value, Sql mask) {
        if (value.type().equals(Types.INT64)) {
            return Sql.of(Types.INT64, "(%s & %s)", value, mask);
        }
        require(value.isWhole() && Types.UINT64.max().toString().equals(mask.literal()));
        return Sql.of(
                Sql.WIDE, "pmod(%s, %s)", value, number(SIGN_BIT.shiftLeft(1).toString()));
    }

    private static Sql xor(Sql left, Sql right) {
        if (left.type().equals(Types.INT64) && right.type().equals(Types.INT64)) {
            return Sql.of(Types.INT64, "(%s ^ %s)", left, right);
        }
        require(left.text().startsWith("pmod(") && SIGN_BIT.toString().equals(right.literal()));
        return lowBits(arithmetic(left, "+", right), number(Types.UINT64.max().toString()));
    }

    private static Sql onTime(Sql left, String operator, Sql right) {
        require(operator.equals("+") || operator.equals("-"));
        if (right.type() instanceof Type.Interval interval) {
            return Sql.of(
                    Sql.TIMESTAMP,
                    "timestampadd(%s, %s %s, %s)",
                    interval.unit().title(),
                    operator,
                    right,
                    left.as(Sql.TIMESTAMP));
        }
        require(left.type() == Types.DATE32);
        if (right.type() == Types.DATE32) {
            return whole("datediff(%s, %s)", left, right);
        }
        require(right.type().equals(Types.INT64));
        return Sql.of(Types.DATE32, "date_add(%s, CAST(%s %s AS INT))", left, operator, right);
    }

    /** @param guardsCase says that the spelling changes the case only of ASCII text: the engines' tables differ for the rest */
    static Sql call(String name, List<Sql> arguments, boolean guardsCase) {
        Sql first = arguments.get(0);
        Sql last = arguments.get(arguments.size() - 1);
        return switch (name) {
            case "coalesce", "least", "greatest", "nullif" -> {
                List<Sql> alike = Sql.alike(arguments);
                yield Sql.of(alike.get(0).type(), "%s(%s)", name, Sql.list(alike));
            }
            case "abs" -> Sql.of(first.type(), "abs(%s)", first);
            case "sign" -> {
                require(first.isExact());
                yield whole("signum(%s)", first);
            }
            case "sqrt" -> Sql.of(Types.FLOAT64, "sqrt(%s)", first);
            case "round_even" -> {
                require(first.type().equals(Types.FLOAT64) && "0".equals(last.literal()));
                yield Sql.of(Types.FLOAT64, "rint(%s)", first);
            }
            case "floor" -> {
                require(first.type().equals(Types.FLOAT64));
                // Spark's own gives an integer.
                yield Sql.of(
                        Types.FLOAT64, "CASE WHEN rint(%1$s) > %1$s THEN rint(%1$s) - 1D ELSE rint(%1$s) END", first);
            }
            case "ceil" -> negate(call("floor", List.of(negate(first)), false));
            case "trunc" -> {
                require(first.isExact() && arguments.size() == 1);
                yield Sql.of(
                        Sql.WIDE,
                        "CAST(%s AS %s)",
                        Sql.of(first.type(), "(%1$s - %1$s %% 1)", first),
                        Sql.spell(Sql.WIDE));
            }
            case "isnan" -> Sql.of(Types.BOOL, "CASE WHEN %1$s IS NOT NULL THEN isnan(%1$s) END", first);
            case "isfinite" -> Sql.of(Types.BOOL, "(abs(%s) < CAST('Infinity' AS DOUBLE))", first);
            case "xor" -> xor(first, last);
            case "year", "quarter", "month", "day", "dayofyear" -> whole(name + "(%s)", first.as(Types.DATE32));
            case "hour", "minute", "second" -> whole(name + "(%s)", first.as(Sql.TIMESTAMP));
            case "isodow" -> whole("weekday(%s) + 1", first.as(Types.DATE32));
            case "epoch_us" -> whole("unix_micros(CAST(%s AS TIMESTAMP))", first);
            case "make_timestamp" -> {
                require(arguments.size() == 1);
                yield Sql.of(Sql.TIMESTAMP, "CAST(timestamp_micros(%s) AS TIMESTAMP_NTZ)", first.as(Types.INT64));
            }
            case "date_trunc" -> {
                require(UNITS.contains(String.valueOf(first.literal())));
                yield Sql.of(
                        Sql.TIMESTAMP, "CAST(date_trunc(%s, CAST(%s AS TIMESTAMP)) AS TIMESTAMP_NTZ)", first, last);
            }
            case "to_days" -> new Sql(first.text(), new Type.Interval(TimeUnitName.DAY), null);
            case "to_months" -> new Sql(first.text(), new Type.Interval(TimeUnitName.MONTH), null);
            case "to_seconds" -> new Sql(first.text(), new Type.Interval(TimeUnitName.SECOND), null);
            case "chr" -> {
                require(first.literal() != null);
                yield Sql.string(Character.toString(Integer.parseInt(requireNonNull(first.literal()))));
            }
            case "strlen" -> whole("octet_length(%s)", first);
            case "length" -> whole("char_length(%s)", first);
            case "strpos" -> whole("instr(%s, %s)", first, last);
            case "starts_with", "ends_with", "contains" ->
                Sql.of(Types.BOOL, "%s(%s, %s)", name.replace("_", ""), first, last);
            case "replace" -> Sql.of(Types.STRING, "replace(%s)", Sql.list(arguments));
            case "trim" -> Sql.of(Types.STRING, "btrim(%s)", Sql.list(arguments));
            case "lower", "upper", "translate" -> {
                require(guardsCase);
                yield Sql.of(Types.STRING, "%s(%s)", name, Sql.list(arguments));
            }
            default -> throw new UnsupportedOnSpark();
        };
    }

    private static Sql whole(String pattern, Object... parts) {
        return Sql.of(Types.INT64, "CAST(" + pattern + " AS BIGINT)", parts);
    }

    private static void require(boolean isExact) {
        if (!isExact) {
            throw new UnsupportedOnSpark();
        }
    }
}
