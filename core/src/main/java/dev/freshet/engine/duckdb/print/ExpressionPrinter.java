package dev.freshet.engine.duckdb.print;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.function.Stability;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.SortKey;
import dev.freshet.plan.WindowCall;
import dev.freshet.type.Types;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints expressions within one block. */
final class ExpressionPrinter {
    /** SQL longer than this is given a name rather than repeated, which keeps a statement's size linear. */
    static final int LONG_SQL = 250;

    /** Keeps the elements of one list for which another has a true value. With a lambda for those, DuckDB needs only one pass. */
    private static final Primitive FILTER =
            Primitive.of("list_where($2, %s)", new Primitive.ForeignCast(Primitive.Argument.FIRST, "BOOLEAN[]"));

    private final SqlPrinter printer;
    private final Map<Expression, Printed> values;

    /** The calls that were evaluated ahead of the lambdas around them. */
    private final IdentityHashMap<Expression, Printed> named;

    ExpressionPrinter(SqlPrinter printer, Map<Expression, Printed> values) {
        this(printer, values, new IdentityHashMap<>(0));
    }

    private ExpressionPrinter(
            SqlPrinter printer, Map<Expression, Printed> values, IdentityHashMap<Expression, Printed> named) {
        this.named = named;
        this.printer = printer;
        this.values = values;
    }

    Printed value(Expression expression) {
        if (expression instanceof Column column) {
            return requireNonNull(values.get(column), column::name);
        }
        if (expression instanceof Expression.Literal literal) {
            return Printed.of(SqlLiterals.of(literal.type(), literal.value()));
        }
        if (expression instanceof Expression.Call call) {
            Printed name = named.get(call);
            return name != null ? name : call(call, printer.spelling(call).value());
        }
        if (expression instanceof Expression.Transform transform) {
            return transform(transform, false);
        }
        Expression.Subquery subquery = (Expression.Subquery) expression;
        Printed computed = values.get(subquery);
        if (computed != null) {
            return computed;
        }
        return Printed.of(
                subquery.kind() == Expression.Subquery.Kind.SCALAR
                        ? "(" + printer.select(subquery.query(), values) + ")"
                        : test(subquery) + "::UTINYINT");
    }

    /** DuckDB evaluates a lambda's whole body for each element, so work on lists that is the same each time is done ahead. */
    private Printed transform(Expression.Transform transform, boolean filters) {
        ExpressionPrinter inner = new ExpressionPrinter(printer, new HashMap<>(values), new IdentityHashMap<>(named));
        Map<Printed, String> names = new HashMap<>();
        Map<String, Printed> ahead = new LinkedHashMap<>();
        String element = printer.alias();
        inner.values.put(transform.element(), Printed.name(element));
        outerParts(transform.body(), transform.element()).forEach(part -> {
            Printed sql = value(part);
            if (worksOnLists(part, sql) && !sql.mayFail()) {
                String name = names.computeIfAbsent(sql, key -> printer.alias());
                ahead.put(name, sql);
                (part instanceof Column ? inner.values : inner.named).put(part, Printed.name(name));
            }
        });
        Printed array = value(transform.array());
        Printed body = filters ? isNonZero(inner.value(transform.body())) : inner.value(transform.body());
        String sql = "list_%s(%s, lambda %s: %s)".formatted(filters ? "filter" : "transform", array, element, body);
        return new Printed(let(ahead, sql), false, array.mayFail() || body.mayFail(), true);
    }

    /** Evaluates each value once, under its name, and then the body. */
    private static String let(Map<String, Printed> names, String body) {
        if (names.isEmpty()) {
            return body;
        }
        return "invoke(lambda %s: %s, %s)"
                .formatted(
                        String.join(", ", names.keySet()),
                        body,
                        names.values().stream().map(Printed::sql).collect(joining(", ")));
    }

    /** The largest parts of a lambda's body that are the same for each element. */
    private Stream<Expression> outerParts(Expression part, Column element) {
        boolean isOuter = (part instanceof Column || part instanceof Expression.Call)
                && Expressions.dependsOnRowAlone(part)
                && Expressions.columns(part).stream()
                        .allMatch(column -> !column.equals(element) && values.containsKey(column));
        if (isOuter) {
            return Stream.of(part);
        }
        List<Expression> parts =
                part instanceof Expression.Transform nested ? List.of(nested.array()) : part.children();
        return parts.stream().flatMap(child -> outerParts(child, element));
    }

    private static boolean worksOnLists(Expression expression, Printed sql) {
        return !(expression instanceof Expression.Literal)
                && (Types.isContainer(expression.type()) ? !sql.isName() : sql.usesLists());
    }

    Printed test(Expression expression) {
        if (expression.equals(Expressions.TRUE)) {
            return Printed.of("true");
        }
        if (expression instanceof Expression.Call call && !named.containsKey(call)) {
            return call(call, printer.spelling(call).test());
        }
        if (expression instanceof Expression.Subquery subquery && !values.containsKey(subquery)) {
            if (subquery.kind() == Expression.Subquery.Kind.EXISTS) {
                return Printed.of("(EXISTS (" + printer.select(subquery.query(), List.of(), values) + "))");
            }
            if (subquery.kind() == Expression.Subquery.Kind.IN) {
                return Printed.of("((%s) IN (%s))"
                        .formatted(list(subquery.children()), printer.select(subquery.query(), values)));
            }
        }
        return isNonZero(value(expression));
    }

    private static Printed isNonZero(Printed value) {
        return new Printed("(" + value + " <> 0)", false, value.mayFail(), value.usesLists());
    }

    /** An argument that the tree repeats, or uses for each element of a list, is evaluated ahead if that saves work. */
    private Printed call(Expression.Call call, Primitive declared) {
        if (declared.equals(FILTER)
                && call.children().get(0) instanceof Expression.Transform truths
                && truths.array().equals(call.children().get(1))) {
            return transform(truths, true);
        }
        Primitive respelled = Respellings.of(declared);
        // Another spelling may move an argument into a lambda, where DuckDB allows no subquery.
        Primitive tree = respelled.equals(declared) || printsSubquery(call) ? declared : respelled;
        Uses uses = new Uses(call.children().size());
        uses.count(tree, false);
        Map<String, Printed> ahead = new LinkedHashMap<>();
        @Nullable Printed[] repeated = new Printed[call.children().size()];
        for (int i = 0; i < repeated.length; i++) {
            Expression argument = call.children().get(i);
            if (uses.counts[i] > 1 || uses.inLambda[i]) {
                Printed sql = uses.note(value(argument));
                boolean once = (uses.inLambda[i] && worksOnLists(argument, sql))
                        || (uses.counts[i] > 1
                                && (sql.sql().length() > LONG_SQL || Expressions.has(argument, Stability.VOLATILE)));
                boolean canName = once && !(argument instanceof Expression.Literal) && !printsSubquery(call);
                repeated[i] = canName ? Printed.name(printer.alias()) : sql;
                if (canName) {
                    ahead.put(repeated[i].sql(), sql);
                }
            }
        }
        String body = PrimitivePrinter.print(tree, place -> {
            Printed known = repeated[place.index()];
            if (known != null && (uses.counts[place.index()] > 1 || !place.truth())) {
                return (place.truth() ? isNonZero(known) : known).sql();
            }
            Expression argument = call.children().get(place.index());
            return uses.note(place.truth() ? test(argument) : value(argument)).sql();
        });
        return new Printed(let(ahead, body), false, uses.mayFail, uses.usesLists || !ahead.isEmpty());
    }

    /** How a tree uses its arguments, and what it and they contain. */
    private static final class Uses {
        final int[] counts;
        final boolean[] inLambda;
        boolean mayFail;
        boolean usesLists;

        Uses(int arguments) {
            counts = new int[arguments];
            inLambda = new boolean[arguments];
        }

        void count(Primitive node, boolean isInLambda) {
            if (node instanceof Primitive.Argument argument) {
                counts[argument.index()]++;
                inLambda[argument.index()] |= isInLambda;
            }
            mayFail |= node instanceof Primitive.Failure;
            usesLists |= node instanceof Primitive.Let
                    || (node instanceof Primitive.Call call && call.function().startsWith("list_"));
            node.operands().forEach(operand -> count(operand, isInLambda || node instanceof Primitive.Lambda));
        }

        Printed note(Printed argument) {
            mayFail |= argument.mayFail();
            usesLists |= argument.usesLists();
            return argument;
        }
    }

    private boolean printsSubquery(Expression expression) {
        return Expressions.contains(
                expression, part -> part instanceof Expression.Subquery && !values.containsKey(part));
    }

    /** DuckDB allows no subquery inside a lambda, so those that could end up in one are computed ahead as columns. */
    static Stream<Expression> subqueriesInLambdas(Expression expression) {
        boolean hasLambda = expression instanceof Expression.Transform
                || (expression instanceof Expression.Call call
                        && call.term()
                                .value()
                                .contains(node -> node instanceof Primitive.Lambda || node instanceof Primitive.Let));
        return hasLambda
                ? subqueries(expression)
                : expression.children().stream().flatMap(ExpressionPrinter::subqueriesInLambdas);
    }

    private static Stream<Expression> subqueries(Expression expression) {
        return expression instanceof Expression.Subquery
                ? Stream.of(expression)
                : expression.children().stream().flatMap(ExpressionPrinter::subqueries);
    }

    String list(List<? extends Expression> expressions) {
        return expressions.stream().map(expression -> value(expression).sql()).collect(joining(", "));
    }

    String order(List<SortKey> keys) {
        return keys.stream()
                .map(key -> value(key.expression())
                        + (key.descending() ? " DESC" : "")
                        + (key.nullsFirst() ? " NULLS FIRST" : ""))
                .collect(joining(", ", " ORDER BY ", ""));
    }

    String aggregate(AggregateCall call) {
        return Picks.isOne(call)
                ? Picks.print(
                        call,
                        value(call.inputs().get(0)),
                        value(call.inputs().get(1)),
                        inputs -> aggregate(call, inputs))
                : aggregate(call, list(call.inputs()));
    }

    private String aggregate(AggregateCall call, String inputs) {
        Reduction reduction = call.reduction();
        String arguments = switch (reduction) {
            case COUNT -> inputs.isEmpty() ? "*" : inputs;
            case MIN_PAIR, MAX_PAIR -> "%1$s, struct_extract(%1$s, 'f2')".formatted(inputs);
            case FIRST_VALUE, LAST_VALUE -> inputs + " IGNORE NULLS";
            default -> inputs;
        };
        String sql = reduction.sqlName() + (call.distinct() || reduction == Reduction.SET ? "(DISTINCT " : "(")
                + arguments + (call.orderBy().isEmpty() || call.distinct() ? "" : order(call.orderBy())) + ")";
        return call.filter() == null ? sql : sql + " FILTER (WHERE " + filter(call.filter()) + ")";
    }

    /** DuckDB computes a FILTER as a value, so only the spelling of a value lets one operand of AND guard the next. */
    private String filter(Expression condition) {
        boolean hasOperands = Expressions.contains(
                condition,
                part -> part instanceof Expression.Call call
                        && (call.name().equals("and") || call.name().equals("or")));
        return hasOperands ? value(condition) + " <> 0" : test(condition).sql();
    }

    String window(WindowCall window) {
        WindowCall.Frame frame = window.frame();
        return aggregate(window.call(), list(window.call().inputs())) + " OVER ("
                + (window.partitionBy().isEmpty() ? "" : "PARTITION BY " + list(window.partitionBy()))
                + (window.orderBy().isEmpty() ? "" : order(window.orderBy()))
                + (frame == null ? "" : " " + frame.clause())
                + ")";
    }
}
