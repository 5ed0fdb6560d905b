package dev.freshet.function.primitive;

import dev.freshet.collect.Lists;
import dev.freshet.function.primitive.Operator.Precedence;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Parses the patterns in which declarations write a {@link Primitive}, each only once. A pattern is an expression of SQL
 * with these additions:
 *
 * <ul>
 *   <li>{@code $1} is the function's first argument, and {@code ?1} is its truth.
 *   <li>{@code %s} is the next part, and {@code %1} is the first.
 *   <li>{@code let(name, value, body)} is a {@link Primitive.Let}.
 * </ul>
 *
 * <p>A part becomes one subtree and is never parsed. It is a {@link Term}, a Primitive, or a number, a truth value, a date or
 * a String, which become constants. A {@link Type} stands where a type does, and a List among arguments gives one for each item.
 */
final class Template {
    /** Builds a subtree from the parts. */
    private interface Builder {
        Primitive build(Object[] parts);
    }

    private record Hole(int index) implements Builder {
        @Override
        public Primitive build(Object[] parts) {
            return node(parts[index]);
        }
    }

    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*'|%s|[%$?]\\d+|\\d+(?:\\.\\d+)?(?:e-?\\d+)?|IS (?:NOT )?(?:NULL|DISTINCT FROM)|\\w+|->>|::|//|\\|\\||<[<>=]|>[>=]|\\S");
    private static final Map<String, Builder> PARSED = new ConcurrentHashMap<>();

    private final String pattern;
    private final Deque<String> tokens = new ArrayDeque<>();
    private int holes;

    private Template(String pattern) {
        this.pattern = pattern;
        TOKEN.matcher(pattern).results().map(MatchResult::group).forEach(tokens::add);
        tokens.add("");
    }

    static Primitive fill(String pattern, Object[] parts) {
        return PARSED.computeIfAbsent(pattern, key -> new Template(key).until(""))
                .build(parts);
    }

    static List<Primitive> nodes(Object... parts) {
        List<Primitive> nodes = new ArrayList<>(parts.length);
        for (Object part : parts) {
            if (part instanceof List<?> items) {
                items.forEach(item -> nodes.add(node(item)));
            } else {
                nodes.add(node(part));
            }
        }
        return Collections.unmodifiableList(nodes);
    }

    private static Primitive node(Object part) {
        if (part instanceof Primitive node) {
            return node;
        } else if (part instanceof Term term) {
            return term.value();
        } else if (part instanceof String text) {
            return new Primitive.Untyped(EngineStrings.encode(text));
        } else if (part instanceof LocalDate) {
            return new Primitive.Literal(Types.DATE32, part);
        }
        return new Primitive.Untyped(
                part instanceof Boolean || part instanceof Double ? part : new BigDecimal(((Number) part).toString()));
    }

    private static Builder combine(List<Builder> operands, Function<List<Primitive>, Primitive> node) {
        return parts -> {
            Object[] built = new Object[operands.size()];
            Arrays.setAll(
                    built,
                    i -> operands.get(i) instanceof Hole hole
                            ? parts[hole.index]
                            : operands.get(i).build(parts));
            return node.apply(nodes(built));
        };
    }

    private static Builder apply(Operator operator, List<Builder> operands) {
        return combine(operands, nodes -> new Primitive.Operation(operator, nodes));
    }

    private static Builder call(String function, List<Builder> arguments) {
        return combine(
                arguments,
                nodes -> function.equals("let")
                        ? new Primitive.Let(((Primitive.Variable) nodes.get(0)).name(), nodes.get(1), nodes.get(2))
                        : new Primitive.Call(function, nodes));
    }

    private static Builder fixed(Object part) {
        Primitive node = node(part);
        return parts -> node;
    }

    private boolean accept(String token) {
        return token.equals(tokens.peek()) && tokens.remove(token);
    }

    private void expect(String token) {
        if (!accept(token)) {
            throw new IllegalArgumentException(
                    "Expected '%s' before '%s' in %s".formatted(token, tokens.peek(), pattern));
        }
    }

    private Optional<Operator> accept(Precedence level) {
        return Stream.of(Operator.values())
                .filter(operator ->
                        operator.precedence() == level && operator != Operator.SWITCH && accept(operator.symbol()))
                .findFirst();
    }

    /** Reads an expression and the token that ends it. */
    private Builder until(String end) {
        Builder expression = expression(Precedence.OR);
        expect(end);
        return expression;
    }

    private List<Builder> list(String end) {
        List<Builder> items = new ArrayList<>();
        while (!accept(end)) {
            if (!items.isEmpty()) {
                expect(",");
            }
            items.add(expression(Precedence.OR));
        }
        return items;
    }

    private Builder expression(Precedence level) {
        if (level == Precedence.OPERAND) {
            return suffixed(operand());
        }
        Precedence tighter = level.tighter();
        if (level == Precedence.NOT || level == Precedence.PREFIX) {
            return accept(level)
                    .map(prefix -> apply(prefix, List.of(expression(level))))
                    .orElseGet(() -> expression(tighter));
        }
        Builder left = expression(tighter);
        for (Optional<Operator> next = accept(level); next.isPresent(); next = accept(level)) {
            List<Builder> operands = new ArrayList<>(List.of(left));
            switch (next.get()) {
                case IS_NULL, IS_NOT_NULL -> {}
                case BETWEEN -> {
                    operands.add(expression(tighter));
                    expect("AND");
                    operands.add(expression(tighter));
                }
                case IN -> {
                    expect("(");
                    operands.addAll(list(")"));
                }
                default -> operands.add(expression(tighter));
            }
            left = apply(next.get(), operands);
        }
        return left;
    }

    private Builder suffixed(Builder value) {
        if (accept("::")) {
            return suffixed(cast(value, false));
        } else if (accept("[")) {
            return suffixed(call("array_extract", List.of(value, until("]"))));
        }
        return accept(".") ? suffixed(call("struct_extract", List.of(value, fixed(tokens.pop())))) : value;
    }

    private Builder operand() {
        String token = tokens.pop();
        char first = token.charAt(0);
        if (first == '%') {
            return hole(token);
        } else if (first == '$' || first == '?') {
            return fixed(new Primitive.Argument(Integer.parseInt(token.substring(1)) - 1, first == '?'));
        } else if (first == '\'') {
            return fixed(token.substring(1, token.length() - 1));
        } else if (Character.isDigit(first)) {
            return fixed(token.contains("e") ? (Number) Double.valueOf(token) : new BigDecimal(token));
        }
        return switch (token) {
            case "(" -> until(")");
            case "[" -> call("list_value", list("]"));
            case "NULL" -> fixed(Primitive.Untyped.NULL);
            case "true", "false" -> fixed(Boolean.valueOf(token));
            case "DATE" -> fixed(LocalDate.parse(tokens.pop().replace("'", "")));
            case "CASE" -> choice();
            case "lambda" -> lambda();
            case "CAST", "TRY_CAST" -> {
                expect("(");
                Builder cast = cast(until("AS"), token.equals("TRY_CAST"));
                expect(")");
                yield cast;
            }
            default -> accept("(") ? call(token, list(")")) : fixed(new Primitive.Variable(token));
        };
    }

    private Hole hole(String token) {
        return new Hole(token.equals("%s") ? holes++ : Integer.parseInt(token.substring(1)) - 1);
    }

    /** Reads the type to which the value is cast. */
    private Builder cast(Builder value, boolean tries) {
        String name = tokens.pop();
        if (name.startsWith("%")) {
            int index = hole(name).index;
            return parts -> new Primitive.Cast(value.build(parts), SqlTypes.storage((Type) parts[index]), tries);
        }
        Optional<Type> type = SqlTypes.named(name);
        return parts -> type.isPresent()
                ? new Primitive.Cast(value.build(parts), type.get(), tries)
                : new Primitive.ForeignCast(value.build(parts), name);
    }

    private Builder choice() {
        List<Builder> subject = accept("WHEN") ? List.of() : List.of(until("WHEN"));
        List<Builder> operands = new ArrayList<>(subject);
        do {
            operands.add(until("THEN"));
            operands.add(expression(Precedence.OR));
        } while (accept("WHEN"));
        operands.add(accept("ELSE") ? expression(Precedence.OR) : fixed(Primitive.Untyped.NULL));
        expect("END");
        return subject.isEmpty() ? combine(operands, Primitive.Case::new) : apply(Operator.SWITCH, operands);
    }

    private Builder lambda() {
        return combine(
                Lists.concat(list(":"), List.of(expression(Precedence.OR))),
                nodes -> new Primitive.Lambda(
                        nodes.subList(0, nodes.size() - 1).stream()
                                .map(node -> ((Primitive.Variable) node).name())
                                .toList(),
                        nodes.get(nodes.size() - 1)));
    }
}
