package dev.freshet.sql.tree;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
            return substituted(lambda.body(), lambda.parameters().get(0), argument);
        }
        return function instanceof Expr.Call call
                ? new Expr.Call(call.name(), call.arguments(), List.of(argument), false, null, call.position())
                : new Expr.Call(((Expr.Identifier) function).parts().get(0), List.of(argument), function.position());
    }

    private static Expr substituted(Expr expression, String name, Expr value) {
        if (expression instanceof Expr.Call call) {
            List<Expr> arguments = call.arguments().stream()
                    .map(argument -> substituted(argument, name, value))
                    .toList();
            return new Expr.Call(
                    call.name(), call.parameters(), arguments, call.distinct(), call.window(), call.position());
        } else if (expression instanceof Expr.Lambda inner
                && !inner.parameters().contains(name)) {
            return new Expr.Lambda(inner.parameters(), substituted(inner.body(), name, value), inner.position());
        }
        return expression instanceof Expr.Identifier identifier
                        && identifier.parts().equals(List.of(name))
                ? value
                : expression;
    }

    public static boolean isBareStar(Expr expression) {
        return expression instanceof Expr.Star star && star.qualifier().isEmpty() && star.isWhole();
    }
}
