package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.freshet.error.ErrorCode.TYPE_MISMATCH;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.names.Relation;
import dev.freshet.analyze.names.Scope;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.sql.printer.ColumnNames;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Analyzes ARRAY JOIN. Several arrays go in step. An element takes its alias, or else its array's own name. */
final class ArrayJoinAnalyzer {
    private ArrayJoinAnalyzer() {}

    static Relation analyze(From.ArrayJoin join, Relation input, ExpressionAnalyzer expressions) {
        Map<String, Expression> arrays = new LinkedHashMap<>();
        Set<String> replaced = new HashSet<>();
        for (Expr item : join.arrays()) {
            if (item instanceof Expr.Star star
                    && star.pattern() != null
                    && star.apply().isEmpty()) {
                for (SelectList.Item column : SelectList.expand(star, expressions, Scope.Entry::name)) {
                    arrays.put(column.name(), column.value());
                    replaced.add(column.name());
                }
                continue;
            }
            Expr array = item instanceof Expr.Aliased aliased ? aliased.expression() : item;
            String name = item instanceof Expr.Aliased aliased ? aliased.name() : nameOf(array, input.scope());
            Map<String, Expression> members = nested(array, name, input.scope());
            if (members.isEmpty()) {
                members = Map.of(name, expressions.analyze(array));
            }
            arrays.putAll(members);
            if (!(item instanceof Expr.Aliased)) {
                replaced.addAll(members.keySet());
            }
        }
        List<Expression> values = List.copyOf(arrays.values());
        if (values.isEmpty()) {
            throw new QueryException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    join.position(),
                    "ARRAY JOIN has no array, as its pattern matches no column");
        }
        try {
            values.forEach(value -> CallAnalyzer.elementOf(value, "ARRAY JOIN"));
        } catch (QueryException failure) {
            throw new QueryException(TYPE_MISMATCH, join.position(), failure.reason());
        }
        Expression array = values.size() == 1
                ? values.get(0)
                : Expressions.call(
                        "arrayZip",
                        expressions.context().setting(QuerySettings.UNALIGNED_ARRAY_JOIN) ? padded(values) : values);
        Column element = new Column("element", CallAnalyzer.elementOf(array, "ARRAY JOIN"));
        Plan plan = new Plan.Unnest(input.plan(), element, join.outer() ? orOneDefault(array, element.type()) : array);

        Map<String, Expression> elements = new LinkedHashMap<>();
        arrays.keySet()
                .forEach(name ->
                        elements.put(name, values.size() == 1 ? element : Expressions.field(element, elements.size())));
        Scope kept = input.scope()
                .map(entry -> replaced.contains(entry.name())
                        ? entry.withValue(requireNonNull(elements.get(entry.name())))
                        : entry);
        return new Relation(plan, Scope.of(elements).map(Scope.Entry::hidden).plus(kept));
    }

    /** The arrays with defaults added, so that all are as long as the longest. */
    private static List<Expression> padded(List<Expression> arrays) {
        Expression size = Expressions.call(
                "greatest",
                arrays.stream().map(array -> Expressions.call("length", array)).toList());
        return arrays.stream()
                .map(array -> Expressions.call("arrayResize", array, size))
                .toList();
    }

    private static String nameOf(Expr array, Scope scope) {
        return array instanceof Expr.Identifier identifier
                ? scope.resolve(identifier.parts())
                        .map(match -> match.entry().name())
                        .orElse(String.join(".", identifier.parts()))
                : ColumnNames.of(array);
    }

    /** The columns {@code name.*} of a Nested, if that is what the expression names. */
    private static Map<String, Expression> nested(Expr array, String name, Scope scope) {
        Map<String, Expression> members = new LinkedHashMap<>();
        if (array instanceof Expr.Identifier identifier
                && scope.resolve(identifier.parts()).isEmpty()) {
            String prefix = String.join(".", identifier.parts());
            scope.entries().stream()
                    .filter(entry -> entry.name().startsWith(prefix + "."))
                    .forEach(entry -> members.put(
                            name + entry.name().substring(prefix.length()),
                            entry.allowed().value()));
        }
        return members;
    }

    private static Expression orOneDefault(Expression array, Type element) {
        Expression single =
                new Expression.Literal(array.type(), Collections.singletonList(Types.defaultValue(element)));
        return Expressions.call("if", Expressions.call("empty", array), single, array);
    }
}
