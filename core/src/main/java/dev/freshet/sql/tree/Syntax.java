package dev.freshet.sql.tree;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Questions about the shape of expressions. */
public final class Syntax {
    /** A long list of arguments that holds only some of its items as trees. */
    public interface SparseList {
        /** All the items that may have a name, an alias or a subquery in them. */
        List<Expr> kept();
    }

    private Syntax() {}

    /** The direct subexpressions, with a window's keys and offsets. Subqueries are not entered, and most constants of a long list are left out. */
    public static List<Expr> children(Expr expression) {
        if (expression instanceof Expr.Call call) {
            return children(call);
        }
        if (expression instanceof Expr.Aliased aliased) {
            return List.of(aliased.expression());
        }
        if (expression instanceof Expr.Lambda lambda) {
            return List.of(lambda.body());
        }
        return expression instanceof Expr.Star star ? List.copyOf(star.replace()) : List.of();
    }

    private static List<Expr> children(Expr.Call call) {
        Window window = call.window();
        if (window == null && call.parameters().isEmpty()) {
            return call.arguments() instanceof SparseList items ? items.kept() : call.arguments();
        }
        List<Expr> children = new ArrayList<>(call.parameters());
        children.addAll(call.arguments());
        if (window != null) {
            children.addAll(window.partitionBy());
            window.orderBy().forEach(item -> children.add(item.expression()));
            Window.Frame frame = window.frame();
            if (frame != null) {
                Stream.of(frame.start(), frame.end())
                        .map(Window.Bound::offset)
                        .filter(Objects::nonNull)
                        .forEach(children::add);
            }
        }
        return List.copyOf(children);
    }

    /** Whether the call has nothing but a name and arguments, as operators do. */
    public static boolean isPlain(Expr.Call call) {
        return call.parameters().isEmpty() && !call.distinct() && call.window() == null;
    }

    public static boolean isTuple(Expr expression) {
        return expression instanceof Expr.Call call && call.name().equals("tuple") && isPlain(call);
    }

    /** A tuple's elements, or else the expression alone. */
    public static List<Expr> tupleElements(Expr expression) {
        return isTuple(expression) ? ((Expr.Call) expression).arguments() : List.of(expression);
    }

    /** The call of what follows APPLY on one argument. */
    public static Expr applied(Expr function, Expr argument) {
        if (function instanceof Expr.Lambda lambda) {
            return substituted(lambda.body(), Map.of(lambda.parameters().get(0), argument));
        }
        return function instanceof Expr.Call call
                ? new Expr.Call(call.name(), call.arguments(), List.of(argument), false, null, call.position())
                : new Expr.Call(((Expr.Identifier) function).parts().get(0), List.of(argument), function.position());
    }

    /** The expression and all that is in it, outside subqueries. */
    public static Stream<Expr> parts(Expr expression) {
        return Stream.concat(
                Stream.of(expression), children(expression).stream().flatMap(Syntax::parts));
    }

    /** The expression with other arguments, or another body. */
    public static Expr mapChildren(Expr expression, UnaryOperator<Expr> change) {
        if (expression instanceof Expr.Call call) {
            return new Expr.Call(
                    call.name(),
                    call.parameters().stream().map(change).toList(),
                    call.arguments().stream().map(change).toList(),
                    call.distinct(),
                    call.window(),
                    call.position());
        } else if (expression instanceof Expr.Lambda lambda) {
            return new Expr.Lambda(lambda.parameters(), change.apply(lambda.body()), lambda.position());
        }
        return expression instanceof Expr.Aliased aliased
                ? new Expr.Aliased(change.apply(aliased.expression()), aliased.name(), aliased.position())
                : expression;
    }

    /** Puts values in place of names. */
    static Expr substituted(Expr expression, Map<String, Expr> values) {
        if (expression instanceof Expr.Identifier name
                && values.containsKey(name.parts().get(0))) {
            Expr value = requireNonNull(values.get(name.parts().get(0)));
            for (String field : name.parts().subList(1, name.parts().size())) {
                value = new Expr.Call(
                        "tupleElement",
                        List.of(value, new Expr.Literal(field, field, name.position())),
                        name.position());
            }
            return value;
        }
        return expression instanceof Expr.Lambda lambda
                ? substitutedIn(lambda, values)
                : mapChildren(expression, child -> substituted(child, values));
    }

    /** A parameter is renamed where it would capture a name in one of the values. */
    private static Expr substitutedIn(Expr.Lambda lambda, Map<String, Expr> values) {
        Map<String, Expr> inner = new HashMap<>(values);
        inner.keySet().removeAll(lambda.parameters());
        Set<String> captured = names(inner.values().stream());
        Set<String> taken = names(Stream.concat(inner.values().stream(), Stream.of(lambda)));
        taken.addAll(lambda.parameters());
        List<String> parameters = new ArrayList<>();
        for (String parameter : lambda.parameters()) {
            String free = parameter;
            if (captured.contains(parameter)) {
                while (!taken.add(free)) {
                    free += "_";
                }
                inner.put(parameter, new Expr.Identifier(List.of(free), lambda.position()));
            }
            parameters.add(free);
        }
        return new Expr.Lambda(List.copyOf(parameters), substituted(lambda.body(), inner), lambda.position());
    }

    private static Set<String> names(Stream<Expr> expressions) {
        return expressions
                .flatMap(Syntax::parts)
                .filter(Expr.Identifier.class::isInstance)
                .map(part -> ((Expr.Identifier) part).parts().get(0))
                .collect(Collectors.toCollection(HashSet::new));
    }

    public static boolean isBareStar(Expr expression) {
        return expression instanceof Expr.Star star && star.qualifier().isEmpty() && star.isWhole();
    }
}
