package dev.freshet.spark;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.collect.Lists;
import dev.freshet.external.spark.client.SparkPlan;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Turns a function's DuckDB spelling into Spark's. That spelling already has ClickHouse's rules in it, so the two engines
 * agree wherever the few {@link Primitives} do. Anything else is {@link Unspellable}.
 */
final class TermTranslator {
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*+(?:''[^']*+)*+'|[$?]\\d+|\\d+(?:\\.\\d+)?(?:e-?\\d+)?|\\w+|::|//|\\|\\||<>|<=|>=|\\S");
    private static final List<List<String>> BY_PRECEDENCE =
            List.of(List.of("||", "&"), List.of("+", "-"), List.of("*", "/", "//", "%"));
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=");
    private static final Pattern INTEGER = Pattern.compile("(U?)(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)");
    private static final List<String> WIDTHS = List.of("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT");

    /** Gives an argument, counted from 0: its truth or its value. */
    interface Arguments {
        Sql get(int index, boolean truth);
    }

    private final List<String> tokens;
    private final Arguments arguments;
    private final Map<String, Sql> variables = new HashMap<>();
    private int at;

    private TermTranslator(String term, Arguments arguments) {
        this.tokens = TOKEN.matcher(term)
                .results()
                .map(java.util.regex.MatchResult::group)
                .toList();
        this.arguments = arguments;
    }

    static Sql translate(String term, Arguments arguments) {
        TermTranslator translator = new TermTranslator(term, arguments);
        Sql result = translator.or();
        translator.expect("");
        return result;
    }

    private String peek() {
        return at < tokens.size() ? tokens.get(at) : "";
    }

    private String take() {
        String token = peek();
        at++;
        return token;
    }

    private boolean accept(String token) {
        boolean isNext = peek().equalsIgnoreCase(token);
        at += isNext ? 1 : 0;
        return isNext;
    }

    private void expect(String... wanted) {
        if (!Stream.of(wanted).allMatch(this::accept)) {
            throw new Unspellable();
        }
    }

    private Sql or() {
        Sql left = and();
        return accept("OR") ? Sql.of(Types.BOOL, "(%s OR %s)", left, or()) : left;
    }

    private Sql and() {
        Sql left = not();
        return accept("AND") ? Sql.of(Types.BOOL, "(%s AND %s)", left, and()) : left;
    }

    private Sql not() {
        return accept("NOT") ? negated(true, not()) : comparison();
    }

    private static Sql negated(boolean negates, Sql test) {
        return negates ? Sql.of(Types.BOOL, "(NOT %s)", test) : test;
    }

    private Sql comparison() {
        Sql left = binary(0);
        if (COMPARISONS.contains(peek())) {
            String operator = take();
            return Primitives.compare(left, operator, binary(0));
        }
        if (accept("IS")) {
            boolean negates = accept("NOT");
            if (accept("NULL")) {
                return negated(negates, Sql.of(Types.BOOL, "(%s IS NULL)", left));
            }
            expect("DISTINCT", "FROM");
            return negated(!negates, Primitives.compare(left, "<=>", binary(0)));
        }
        boolean negates = accept("NOT");
        if (accept("IN")) {
            expect("(");
            List<Sql> all = Sql.alike(Lists.concat(List.of(left), list()));
            return negated(
                    negates, Sql.of(Types.BOOL, "(%s IN (%s))", all.get(0), Sql.list(all.subList(1, all.size()))));
        }
        if (accept("LIKE")) {
            Sql pattern = binary(0);
            // Spark's pattern has an escape even if none is named.
            return negated(
                    negates,
                    accept("ESCAPE")
                            ? Sql.of(Types.BOOL, "(%s LIKE %s ESCAPE %s)", left, pattern, primary())
                            : Sql.of(
                                    Types.BOOL,
                                    "(%s LIKE replace(%s, %s, %s))",
                                    left,
                                    pattern,
                                    Sql.string("\\"),
                                    Sql.string("\\\\")));
        }
        if (negates) {
            throw new Unspellable();
        }
        return left;
    }

    private Sql binary(int level) {
        if (level == BY_PRECEDENCE.size()) {
            return accept("-") ? Primitives.negate(binary(level)) : casts(primary());
        }
        Sql left = binary(level + 1);
        while (BY_PRECEDENCE.get(level).contains(peek())) {
            String operator = take();
            left = Primitives.arithmetic(left, operator, binary(level + 1));
        }
        return left;
    }

    private Sql casts(Sql value) {
        return accept("::") ? casts(value.as(SparkPlan.held(type()))) : value;
    }

    private Type type() {
        String name = take();
        Matcher integer = INTEGER.matcher(name);
        if (integer.matches()) {
            return new Type.Int(
                    8 << WIDTHS.indexOf(integer.group(2)), integer.group(1).isEmpty());
        }
        return switch (name) {
            case "DECIMAL" -> {
                expect("(");
                List<Integer> digits = list().stream()
                        .map(each -> Integer.valueOf(requireNonNull(each.literal())))
                        .toList();
                yield new Type.Decimal(digits.get(0), digits.get(1));
            }
            case "FLOAT" -> Types.FLOAT32;
            case "DOUBLE" -> Types.FLOAT64;
            case "VARCHAR" -> Types.STRING;
            case "DATE" -> Types.DATE32;
            case "TIMESTAMP" -> Sql.TIMESTAMP;
            default -> throw new Unspellable();
        };
    }

    /** Up to and with the closing bracket. */
    private List<Sql> list() {
        List<Sql> values = new ArrayList<>();
        do {
            values.add(or());
        } while (accept(","));
        expect(")");
        return values;
    }

    private Sql primary() {
        String token = take();
        if (token.matches("[$?]\\d+")) {
            return arguments.get(Integer.parseInt(token.substring(1)) - 1, token.startsWith("?"));
        }
        if (token.startsWith("'")) {
            return Sql.string(token.substring(1, token.length() - 1).replace("''", "'"));
        }
        if (token.matches("\\d.*")) {
            return Primitives.number(token);
        }
        return switch (token) {
            case "(" -> enclosed();
            case "NULL" -> Sql.NULL;
            case "true", "false" -> Sql.of(Types.BOOL, token);
            case "DATE" -> primary().as(Types.DATE32);
            case "CASE" -> choice();
            case "CAST", "TRY_CAST" -> cast(token.equals("TRY_CAST"));
            case "list_transform" -> let();
            case "error" -> error();
            default ->
                accept("(")
                        ? Primitives.call(token, list(), tokens.contains("translate"))
                        : Optional.ofNullable(variables.get(token)).orElseThrow(Unspellable::new);
        };
    }

    private Sql enclosed() {
        Sql inner = or();
        expect(")");
        return inner;
    }

    private Sql choice() {
        List<Sql> tests = new ArrayList<>();
        List<Sql> values = new ArrayList<>();
        while (accept("WHEN")) {
            tests.add(or());
            expect("THEN");
            values.add(or());
        }
        values.add(accept("ELSE") ? or() : Sql.NULL);
        expect("END");
        List<Sql> alike = Sql.alike(values);
        String branches = IntStream.range(0, tests.size())
                .mapToObj(i -> "WHEN %s THEN %s".formatted(tests.get(i), alike.get(i)))
                .collect(joining(" "));
        return Sql.of(alike.get(0).type(), "CASE %s ELSE %s END", branches, alike.get(tests.size()));
    }

    private Sql cast(boolean tries) {
        expect("(");
        Sql value = or();
        expect("AS");
        Type type = type();
        expect(")");
        if (!tries) {
            return value.as(SparkPlan.held(type));
        }
        if (type.equals(Types.INT128) && (value.isWhole() || Types.isFloat(value.type()))) {
            // Only comparisons use it, on floats that are whole numbers.
            return Sql.of(Sql.WIDE, "try_cast(%s AS %s)", value, Sql.spell(Sql.WIDE));
        }
        if (!value.isWhole() || !(type instanceof Type.Int range) || range.bits() > 64) {
            throw new Unspellable();
        }
        return Sql.of(
                SparkPlan.held(type),
                "CASE WHEN %s BETWEEN %s AND %s THEN %s END",
                value,
                range.min(),
                range.max(),
                value.as(SparkPlan.held(type)));
    }

    /** {@code list_transform([value], lambda name: body)[1]} is how a spelling names a value. */
    private Sql let() {
        expect("(", "[");
        Sql value = or();
        expect("]", ",", "lambda");
        String name = take();
        expect(":");
        Sql outer = variables.put(name, value);
        Sql body = enclosed();
        variables.compute(name, (key, own) -> outer);
        expect("[", "1", "]");
        return body;
    }

    /** The message is the first text in it. */
    private Sql error() {
        String message = "";
        int depth = 0;
        do {
            String token = take();
            depth += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
            message = message.isEmpty() && token.startsWith("'")
                    ? token.replaceAll("^'(\\[freshet \\d+: )?|( :freshet])?'$", "")
                    : message;
        } while (depth > 0);
        return Sql.of(Types.NOTHING, "raise_error(%s)", Sql.string(message));
    }
}
