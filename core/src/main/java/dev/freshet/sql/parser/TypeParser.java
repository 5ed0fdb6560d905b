package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.DUPLICATE_COLUMN;
import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.NumberLiterals;
import dev.freshet.sql.lexer.Token.Kind;
import dev.freshet.sql.lexer.TypeNames;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** Data types, with ClickHouse's rules on which may hold which. */
final class TypeParser {
    private static final int DEFAULT_DECIMAL_PRECISION = 10;
    private static final int DEFAULT_DATE_TIME_PRECISION = 3;

    private TypeParser() {}

    static Type type(Tokens in) {
        Position position = in.position();
        if (!in.peek().isName()) {
            throw in.expected("a data type");
        }
        int outer = in.nesting().enter(position);
        try {
            return family(in.name(), in);
        } catch (QueryException failure) {
            throw failure.at(position);
        } finally {
            in.nesting().leave(outer);
        }
    }

    /** {@code name Type}, as in Tuple and Nested. */
    static Field field(Tokens in) {
        return new Field(in.name(), type(in));
    }

    static Type nullable(Type inner) {
        if (!inner.canBeNull() || inner.isNullable() || inner instanceof Type.LowCardinality) {
            throw new QueryException(
                    inner instanceof Type.Tuple ? ILLEGAL_COLUMN : ILLEGAL_TYPE_OF_ARGUMENT,
                    "Nested type " + inner + " cannot be inside Nullable type");
        }
        return new Type.OrNull(inner);
    }

    private static Type family(String written, Tokens in) {
        String name = TypeNames.canonical(written);
        return switch (name) {
            case "Nullable" -> nullable(arguments(name, 1, in).get(0));
            case "LowCardinality" -> lowCardinality(arguments(name, 1, in).get(0));
            case "Array" -> new Type.Array(arguments(name, 1, in).get(0));
            case "Map" -> mapping(arguments(name, 2, in));
            case "Tuple" -> tuple(in);
            case "JSON" -> json(in);
            case "Decimal" -> decimal(in);
            case "Decimal32" -> new Type.Decimal(9, soleNumber(in));
            case "Decimal64" -> new Type.Decimal(18, soleNumber(in));
            case "Decimal128" -> new Type.Decimal(38, soleNumber(in));
            case "FixedString" -> new Type.FixedString(soleNumber(in));
            case "DateTime", "DateTime64" -> moment(name.equals("DateTime64"), in);
            case "Enum" -> enumeration(List.of(Types.INT8, Types.INT16), in);
            case "Enum8" -> enumeration(List.of(Types.INT8), in);
            case "Enum16" -> enumeration(List.of(Types.INT16), in);
            case "AggregateFunction" -> aggregateState(in);
            case "SimpleAggregateFunction" -> simpleAggregate(in);
            default -> name.equals(written) ? TypeNames.plain(name) : standardSuffixes(TypeNames.plain(name), in);
        };
    }

    /** Reads suffixes such as those of DOUBLE PRECISION, VARCHAR(20) and INT(11) UNSIGNED. ClickHouse gives the widths no meaning. */
    private static Type standardSuffixes(Type type, Tokens in) {
        if (!in.accept("PRECISION") && !in.accept("VARYING")) {
            in.accept("LARGE", "OBJECT");
        }
        if (in.at("(")) {
            in.parenthesized(TypeParser::number);
        }
        if (type instanceof Type.Int integer && (in.at("SIGNED") || in.at("UNSIGNED"))) {
            return new Type.Int(integer.bits(), in.take().is("SIGNED"));
        }
        return type;
    }

    private static List<Type> arguments(String family, int count, Tokens in) {
        List<Type> arguments = in.accept("(") ? in.listUntil(")", TypeParser::type) : List.of();
        if (arguments.size() != count) {
            throw new QueryException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "%s takes %s in parentheses".formatted(family, count == 1 ? "one type" : "two types"));
        }
        return arguments;
    }

    private static Type lowCardinality(Type inner) {
        if (!inner.canBeNull()
                || !inner.plain().equals(inner)
                || Types.isDecimal(inner)
                || inner.base() instanceof Type.DateTime64) {
            throw new QueryException(
                    ILLEGAL_TYPE_OF_ARGUMENT,
                    "LowCardinality is supported only for numbers, strings, Date or DateTime, but got " + inner);
        }
        return new Type.LowCardinality(inner);
    }

    private static Type mapping(List<Type> arguments) {
        if (arguments.get(0).isNullable()) {
            throw new QueryException(BAD_ARGUMENTS, "Map cannot have a key of type " + arguments.get(0));
        }
        return new Type.Mapping(arguments.get(0), arguments.get(1));
    }

    private static Type tuple(Tokens in) {
        in.expect("(");
        List<Field> fields =
                in.listUntil(")", tokens -> tokens.peek(1).isName() ? field(tokens) : new Field("", type(tokens)));
        List<String> names =
                fields.stream().map(Field::name).filter(name -> !name.isEmpty()).toList();
        if (!names.isEmpty() && names.size() < fields.size()) {
            throw new QueryException(BAD_ARGUMENTS, "Either all elements of a Tuple have names, or none");
        }
        if (new HashSet<>(names).size() < names.size()) {
            throw new QueryException(DUPLICATE_COLUMN, "Names of tuple elements must be unique");
        }
        return new Type.Tuple(fields.stream().map(Field::type).toList(), names);
    }

    private static Type json(Tokens in) {
        List<String> limits = new ArrayList<>();
        SortedMap<String, Type> paths = new TreeMap<>();
        Set<String> skipped = new TreeSet<>();
        List<String> patterns = new ArrayList<>();
        if (in.accept("(")) {
            in.forEachUntil(")", () -> {
                if (in.peek().text().matches("max_dynamic_(paths|types)")
                        && in.peek(1).is("=")) {
                    String name = in.name();
                    in.take();
                    limits.add(name + "=" + number(in));
                } else if (in.accept("SKIP", "REGEXP")) {
                    patterns.add(Quoting.pattern(in.string()).pattern());
                } else if (in.accept("SKIP")) {
                    skipped.add(in.columnName());
                } else if (paths.put(in.columnName(), type(in)) != null) {
                    throw new QueryException(BAD_ARGUMENTS, "A path of JSON has two types");
                }
            });
        }
        if (paths.values().stream().anyMatch(type -> Types.holds(type, Type.AggregateState.class::isInstance))) {
            throw in.unsupported("An aggregate's state in JSON");
        }
        limits.sort(Comparator.reverseOrder());
        return new Type.Json(List.copyOf(limits), paths, List.copyOf(skipped), List.copyOf(patterns));
    }

    private static Type decimal(Tokens in) {
        if (!in.accept("(")) {
            return new Type.Decimal(DEFAULT_DECIMAL_PRECISION, 0);
        }
        int precision = number(in);
        int scale = in.accept(",") ? number(in) : 0;
        in.expect(")");
        return new Type.Decimal(precision, scale);
    }

    /** A DateTime with digits below the second is a DateTime64. */
    private static Type moment(boolean wide, Tokens in) {
        int precision = wide ? DEFAULT_DATE_TIME_PRECISION : 0;
        ZoneId zone = null;
        if (in.accept("(")) {
            if (in.at(Kind.NUMBER)) {
                precision = number(in);
                zone = in.accept(",") ? Types.zone(in.string()) : null;
            } else if (!in.at(")")) {
                zone = Types.zone(in.string());
            }
            in.expect(")");
        }
        return wide || precision > 0 ? new Type.DateTime64(precision, zone) : new Type.DateTime(zone);
    }

    /** Takes the first of the widths that holds every member. A member without a number follows the one before. */
    private static Type enumeration(List<Type.Int> widths, Tokens in) {
        SortedMap<Long, String> members = new TreeMap<>();
        Set<String> names = new HashSet<>();
        long value = 0;
        in.expect("(");
        do {
            String name = in.string();
            value = in.accept("=") ? number(in) : value + 1;
            if (!names.add(name) || members.put(value, name) != null) {
                throw in.syntaxError("the name or the number of " + Quoting.string(name) + " is in the enum twice");
            }
        } while (in.accept(",") && !in.at(")"));
        in.expect(")");
        for (Type.Int width : widths) {
            if (width.holds(BigInteger.valueOf(members.firstKey()))
                    && width.holds(BigInteger.valueOf(members.lastKey()))) {
                if (!members.values().stream().allMatch(ByteStrings::isText)) {
                    throw in.unsupported("An Enum element whose name is not UTF-8 text");
                }
                return new Type.Enumeration(width.bits(), members);
            }
        }
        throw new QueryException(
                ARGUMENT_OUT_OF_BOUND,
                "A number exceeds the range of Enum"
                        + widths.get(widths.size() - 1).bits());
    }

    private static Type aggregateState(Tokens in) {
        in.expect("(");
        String function = in.name();
        List<Expr> parameters = in.accept("(") ? in.listUntil(")", TypeParser::parameter) : List.of();
        List<Type> arguments = in.accept(",") ? in.list(TypeParser::type) : List.of();
        in.expect(")");
        return new Type.AggregateState(
                function, parameters.stream().map(SqlText::of).toList(), arguments);
    }

    private static Expr parameter(Tokens in) {
        if (ExpressionParser.expression(in) instanceof Expr.Literal literal) {
            return literal;
        }
        throw new QueryException(BAD_ARGUMENTS, "The parameters of an aggregate function must be literals");
    }

    private static Type simpleAggregate(Tokens in) {
        in.expect("(");
        String function = in.name();
        if (in.at("(")) {
            throw in.unsupported("SimpleAggregateFunction with parameters");
        }
        in.expect(",");
        Type inner = in.closed(type(in));
        return new Type.SimpleAggregate(function, inner);
    }

    private static int soleNumber(Tokens in) {
        in.expect("(");
        return in.closed(number(in));
    }

    /** Numbers beyond an int are clamped, so that the range check of each type reports them. */
    static int number(Tokens in) {
        boolean negative = in.accept("-");
        if (!NumberLiterals.isLong(in.peek().text())) {
            throw in.expected("a whole number");
        }
        int magnitude = (int) Math.min(Long.parseLong(in.take().text()), Integer.MAX_VALUE);
        return negative ? -magnitude : magnitude;
    }
}
