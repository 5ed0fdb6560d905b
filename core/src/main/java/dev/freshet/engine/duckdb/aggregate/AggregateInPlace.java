package dev.freshet.engine.duckdb.aggregate;

import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Has DuckDB compute quantiles as it groups, where a plan gathers each group's values into a list only to find them there. That
 * halves the time and the memory. A view's stage keeps the list, as it must be able to merge it.
 */
public final class AggregateInPlace {
    private static final Primitive TIDIED = Primitive.of("coalesce($1, [])");
    private static final Primitive LENGTH = Primitive.of("len($1)");
    private static final Map<Primitive, Reduction> REDUCTIONS = Stream.of(
                    Reduction.QUANTILE_CONT, Reduction.QUANTILE_DISC)
            .collect(Collectors.toMap(each -> Primitive.of("%s", each.sqlName()), each -> each));

    private final Plan.Aggregate aggregate;
    private final Map<AggregateCall, Column> added = new LinkedHashMap<>();

    private AggregateInPlace(Plan.Aggregate aggregate) {
        this.aggregate = aggregate;
    }

    /** A projection with the same rows. The list stays among the aggregate's calls, and is left out in printing if nothing else uses it. */
    public static Plan.Project of(Plan.Project project) {
        Plan below = project.input();
        while (below instanceof Plan.Filter || below instanceof Plan.Sort || below instanceof Plan.Limit) {
            below = ((Plan.Unary) below).input();
        }
        return below instanceof Plan.Aggregate found
                        && found.calls().values().stream().anyMatch(call -> call.reduction() == Reduction.BAG)
                ? (Plan.Project) new AggregateInPlace(found).rewritten(project)
                : project;
    }

    private Plan rewritten(Plan node) {
        if (node instanceof Plan.Aggregate) {
            Map<Column, AggregateCall> calls = new LinkedHashMap<>(aggregate.calls());
            added.forEach((call, column) -> calls.put(column, call));
            return new Plan.Aggregate(aggregate.input(), aggregate.keys(), calls, aggregate.groupingSets());
        }
        // All the expressions above the aggregate must have asked for their calls before it is made anew.
        return node.map(input -> input, this::rewritten).map(this::rewritten, expression -> expression);
    }

    private Expression rewritten(Expression expression) {
        if (expression instanceof Expression.Call finish
                && finish.children().size() == 1
                && finish.children().get(0) instanceof Expression.Call tidy
                && tidy.term().value().equals(TIDIED)
                && tidy.children().get(0) instanceof Column list) {
            AggregateCall bag = aggregate.calls().get(list);
            if (bag != null
                    && bag.reduction() == Reduction.BAG
                    && !bag.distinct()
                    && finish.term().value().contains(node -> reduction(node) != null)) {
                List<Expression> arguments = new ArrayList<>(List.of(tidy));
                Primitive value = rewritten(finish.term().value(), bag, arguments);
                if (!value.contains(Primitive.Argument.FIRST::equals)) {
                    arguments.set(0, Expressions.TRUE);
                    return Expressions.apply(
                            finish.name(), arguments, Term.of(finish.type(), value), finish.stability());
                }
            }
        }
        return expression.withChildren(
                expression.children().stream().map(this::rewritten).toList());
    }

    private static @Nullable Reduction reduction(Primitive node) {
        return node instanceof Primitive.Call call && call.function().equals("list_aggregate")
                ? REDUCTIONS.get(call.operands().get(1))
                : null;
    }

    /** Replaces the length of the list, and its quantiles, by further arguments. */
    private Primitive rewritten(Primitive node, AggregateCall bag, List<Expression> arguments) {
        Reduction reduction = reduction(node);
        AggregateCall call = null;
        if (node.equals(LENGTH)) {
            call = AggregateCall.countRows();
        } else if (reduction != null && element(node.operands().get(0)) instanceof Primitive.Lambda each) {
            Primitive parameter = new Primitive.Variable(each.parameters().get(0));
            Primitive body = each.body().mapLeaves(leaf -> leaf.equals(parameter) ? Primitive.Argument.FIRST : leaf);
            // These types are not printed, and only have to hold no strings.
            call = new AggregateCall(
                    reduction,
                    new Type.Array(Types.FLOAT64),
                    List.of(
                            Expressions.primitive(
                                    "value",
                                    Term.of(Types.FLOAT64, body),
                                    bag.inputs().get(0)),
                            Expressions.primitive(
                                    "levels",
                                    Term.of(
                                            new Type.Array(Types.FLOAT64),
                                            node.operands().get(2)))));
        }
        if (call == null) {
            return node.operands().isEmpty() ? node : node.mapOperands(operand -> rewritten(operand, bag, arguments));
        }
        arguments.add(added.computeIfAbsent(call.onlyIf(bag.filter()), each -> new Column("part", each.type())));
        return new Primitive.Argument(arguments.size() - 1, false);
    }

    /** The lambda that the list is transformed by, or else the node itself. */
    private static Primitive element(Primitive list) {
        if (list.equals(Primitive.Argument.FIRST)) {
            return Primitive.of("lambda x: x");
        }
        return list instanceof Primitive.Call call
                        && call.function().equals("list_transform")
                        && call.operands().get(0).equals(Primitive.Argument.FIRST)
                ? call.operands().get(1)
                : list;
    }
}
