package dev.freshet.plan;

import dev.freshet.collect.Maps;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Builds and walks plans. The builders fold empty relations away, so the empty terms of a change are never printed. That
 * matters, as DuckDB takes about 8 ms to parse and plan 1,000 characters.
 */
public final class Plans {
    /** One row without columns. */
    public static final Plan SINGLE_ROW = new Plan.Values(List.of(), List.of(List.of()));

    private static final long FENCE = 1L << 60;

    private Plans() {}

    public static Plan empty(List<Column> columns) {
        return new Plan.Values(columns, List.of());
    }

    public static boolean isEmpty(Plan plan) {
        return plan instanceof Plan.Values values && values.rows().isEmpty();
    }

    /** Rows of Java values. */
    public static Plan constants(List<Field> fields, List<? extends List<?>> rows) {
        return new Plan.Values(
                fields.stream()
                        .map(field -> new Column(field.name(), field.type()))
                        .toList(),
                rows.stream()
                        .map(row -> IntStream.range(0, fields.size())
                                .<Expression>mapToObj(i ->
                                        new Expression.Literal(fields.get(i).type(), row.get(i)))
                                .toList())
                        .toList());
    }

    public static List<Field> fields(Plan plan) {
        return plan.columns().stream()
                .map(column -> new Field(column.name(), column.type()))
                .toList();
    }

    public static List<Type> types(Plan plan) {
        return plan.columns().stream().map(Column::type).toList();
    }

    /** system.numbers has no end of its own, so a condition's upper bound becomes its end. */
    private static Plan bounded(Plan.Numbers numbers, Expression predicate) {
        long end = numbers.end();
        for (Expression conjunct : Expressions.conjuncts(predicate)) {
            if (conjunct instanceof Expression.Call call
                    && Set.of("less", "lessOrEquals", "equals").contains(call.name())
                    && call.children().get(0).equals(numbers.number())
                    && call.children().get(1) instanceof Expression.Literal literal
                    && literal.value() instanceof Number bound
                    && bound.doubleValue() < end) {
                end = Math.max(numbers.start(), bound.longValue() + 1);
            }
        }
        return new Plan.Numbers(numbers.number(), numbers.start(), Math.min(end, numbers.end()), numbers.step());
    }

    public static Plan filter(Plan input, Expression predicate) {
        return isEmpty(input) || predicate.equals(Expressions.TRUE)
                ? input
                : new Plan.Filter(
                        input instanceof Plan.Numbers numbers ? bounded(numbers, predicate) : input, predicate);
    }

    /** Leaves out the rows that have a string of more than so many bytes. */
    public static Plan withShortStrings(Plan rows, int maxBytes) {
        Plan kept = rows;
        for (Column column : rows.columns()) {
            if (Types.isString(column.type().base())) {
                Expression isShort = Expressions.call(
                        "lessOrEquals", Expressions.call("length", column), Expressions.literal(maxBytes));
                kept = filter(kept, Expressions.call("or", Expressions.call("isNull", column), isShort));
            }
        }
        return kept;
    }

    public static Plan project(Plan input, Map<Column, Expression> outputs) {
        return isEmpty(input) ? empty(List.copyOf(outputs.keySet())) : new Plan.Project(input, outputs);
    }

    /** Just these columns of the input, in this order. */
    public static Plan select(Plan input, Collection<Column> columns) {
        return input.columns().equals(List.copyOf(columns)) ? input : project(input, identity(columns));
    }

    /** The input's columns, and more. */
    public static Plan extend(Plan input, Map<Column, ? extends Expression> more) {
        Map<Column, Expression> outputs = identity(input.columns());
        outputs.putAll(more);
        return more.isEmpty() ? input : project(input, outputs);
    }

    /** The input's columns and more, where each added value may use those before it. */
    public static Plan extendInTurn(Plan input, Map<Column, Expression> more) {
        Plan rows = input;
        for (Map.Entry<Column, Expression> each : more.entrySet()) {
            rows = extend(rows, Map.ofEntries(each));
        }
        return rows;
    }

    /** The input under other columns, matched by position. */
    public static Plan rename(Plan input, List<Column> columns) {
        return project(input, Maps.zip(columns, input.columns()));
    }

    /** The input under new columns, so that it can be joined to something that has the old ones. */
    public static Plan fresh(Plan input) {
        return copies(input, input.columns());
    }

    /** A new column for each of these, which may repeat. */
    public static Plan copies(Plan input, List<Column> columns) {
        return project(input, Maps.zip(columns.stream().map(Column::copy).toList(), columns));
    }

    /** UNION ALL of inputs that all have the given columns. */
    public static Plan union(List<Column> columns, List<Plan> inputs) {
        List<Plan> real = inputs.stream()
                .filter(input -> !isEmpty(input))
                .map(input -> select(input, columns))
                .toList();
        return real.isEmpty() ? empty(columns) : real.size() == 1 ? real.get(0) : new Plan.Union(columns, real);
    }

    public static Plan union(Plan one, Plan other) {
        return union(one.columns(), List.of(one, other));
    }

    public static Plan distinct(Plan input) {
        return new Plan.Aggregate(input, identity(input.columns()), Map.of());
    }

    /** The rows whose keys occur (SEMI) or do not occur (ANTI) among the other relation's keys. NULL matches NULL. */
    public static Plan matching(
            Plan.Join.Kind kind, Plan rows, List<? extends Expression> keys, Plan other, List<Column> otherKeys) {
        if (isEmpty(rows) || isEmpty(other)) {
            return kind == Plan.Join.Kind.ANTI ? rows : empty(rows.columns());
        }
        Plan right = copies(other, otherKeys);
        return new Plan.Join(kind, rows, right, Expressions.sameGroup(keys, right.columns()));
    }

    /** Adds a column that numbers the rows of each partition from 1. */
    public static Plan numbered(Plan input, Column number, List<Expression> partitionBy, List<SortKey> orderBy) {
        return new Plan.Windowed(input, Map.of(number, WindowCall.rowNumber(partitionBy, orderBy)));
    }

    /** The first row of each partition. */
    public static Plan firstOfEach(Plan input, List<Expression> partitionBy, List<SortKey> orderBy) {
        Column number = new Column("number", Types.INT64);
        Plan numbered = numbered(input, number, partitionBy, orderBy);
        return select(filter(numbered, Expressions.call("equals", number, Expressions.literal(1))), input.columns());
    }

    /** Keeps at most {@code count} rows of each partition, after its first {@code offset}. */
    public static Plan limitEach(
            Plan input, List<Expression> partitionBy, List<SortKey> orderBy, long count, long offset) {
        Column place = new Column("place", Types.INT64);
        List<Expression> bounds = new ArrayList<>();
        if (offset > 0) {
            bounds.add(Expressions.call("greater", place, Expressions.literal(offset)));
        }
        if (count < Plan.Limit.ALL - offset) {
            bounds.add(Expressions.call("lessOrEquals", place, Expressions.literal(offset + count)));
        }
        return select(filter(numbered(input, place, partitionBy, orderBy), Expressions.and(bounds)), input.columns());
    }

    /** The value as a column. Unless it is one, a new column is added to those that are to be computed. */
    public static Column name(Expression value, Map<Column, Expression> computed) {
        if (value instanceof Column column) {
            return column;
        }
        Column column = new Column("value", value.type());
        computed.put(column, value);
        return column;
    }

    /** The same rows, under a LIMIT that takes them all. The engine moves no condition below a LIMIT. */
    public static Plan fenced(Plan rows) {
        return new Plan.Limit(rows, FENCE, 0);
    }

    public static boolean isFence(Plan node) {
        return node instanceof Plan.Limit limit && limit.count() == FENCE && limit.offset() == 0;
    }

    /** Whether the rows come in the order of a sort. */
    public static boolean isOrdered(Plan plan) {
        return plan instanceof Plan.Sort
                || ((plan instanceof Plan.Project || plan instanceof Plan.Filter || plan instanceof Plan.Limit)
                        && isOrdered(((Plan.Unary) plan).input()));
    }

    public static Plan sort(Plan input, List<? extends Expression> keys) {
        return keys.isEmpty()
                ? input
                : new Plan.Sort(input, keys.stream().map(SortKey::ascending).toList());
    }

    /** Every node, those of subqueries included. */
    public static List<Plan> nodes(Plan plan) {
        List<Plan> nodes = new ArrayList<>();
        collect(plan, nodes, Collections.newSetFromMap(new IdentityHashMap<>()));
        return nodes;
    }

    /** Whether the plan, or a subquery in it, has a node of this kind. */
    public static boolean has(Plan plan, Class<? extends Plan> kind) {
        return nodes(plan).stream().anyMatch(kind::isInstance);
    }

    private static void collect(Plan plan, List<Plan> nodes, Set<Plan> seen) {
        if (!seen.add(plan)) {
            return;
        }
        nodes.add(plan);
        plan.inputs().forEach(input -> collect(input, nodes, seen));
        plan.expressions().forEach(expression -> forEachSubquery(expression, query -> collect(query, nodes, seen)));
    }

    public static Stream<Plan> subqueries(Expression expression) {
        List<Plan> found = new ArrayList<>();
        forEachSubquery(expression, found::add);
        return found.stream();
    }

    /** Every statement walks its plan several times, so this makes no stream for each node. */
    private static void forEachSubquery(Expression expression, Consumer<Plan> action) {
        if (expression instanceof Expression.Subquery subquery) {
            action.accept(subquery.query());
        }
        for (Expression child : expression.children()) {
            forEachSubquery(child, action);
        }
    }

    /** The columns that a subquery takes from the queries around it. */
    public static Set<Column> outerColumns(Plan plan) {
        Set<Column> used = Expressions.columns(plan.expressions());
        plan.inputs().forEach(input -> input.columns().forEach(used::remove));
        plan.inputs().forEach(input -> used.addAll(outerColumns(input)));
        return used;
    }

    public static List<Plan.Scan> scans(Plan plan) {
        return nodes(plan).stream()
                .filter(Plan.Scan.class::isInstance)
                .map(Plan.Scan.class::cast)
                .toList();
    }

    /** Replaces the scans of tables, in subqueries too. */
    public static Plan replaceScans(Plan plan, Function<Plan.Scan, Plan> replacement) {
        return plan instanceof Plan.Scan scan
                ? replacement.apply(scan)
                : mapBelow(plan, below -> replaceScans(below, replacement));
    }

    /** The node with its inputs and its subqueries' plans changed. */
    public static Plan mapBelow(Plan plan, UnaryOperator<Plan> change) {
        return plan.map(change, expression -> Expressions.mapSubqueries(expression, change));
    }

    /** The rows with the given columns, of which those that they lack are NULL. */
    public static Plan padded(Plan rows, List<Column> columns) {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        Set<Column> present = Set.copyOf(rows.columns());
        columns.forEach(column ->
                outputs.put(column, present.contains(column) ? column : new Expression.Literal(column.type(), null)));
        return project(rows, outputs);
    }

    /** The same rows, evaluated once however often the result is used in a statement. */
    public static Plan shared(Plan rows) {
        if (isEmpty(rows) || rows instanceof Plan.Shared || rows instanceof Plan.Scan) {
            return rows;
        }
        return rows.columns().isEmpty()
                ? select(
                        new Plan.Shared(extend(rows, Map.of(new Column("row", Types.UINT8), Expressions.TRUE))),
                        List.of())
                : new Plan.Shared(rows);
    }

    /** The positions that the needed columns have among the plan's. */
    public static List<Integer> places(Plan plan, Set<Column> needed) {
        List<Column> columns = plan.columns();
        return IntStream.range(0, columns.size())
                .filter(i -> needed.contains(columns.get(i)))
                .boxed()
                .toList();
    }

    public static Map<Column, Expression> identity(Collection<Column> columns) {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        columns.forEach(column -> outputs.put(column, column));
        return outputs;
    }

    public static Plan texts(List<String> values) {
        return new Plan.Values(
                List.of(new Column("text", Types.STRING)),
                values.stream().map(text -> List.of(Expressions.literal(text))).toList());
    }
}
