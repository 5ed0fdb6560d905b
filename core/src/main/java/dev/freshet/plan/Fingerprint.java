package dev.freshet.plan;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Maps;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Signature;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.ByteStrings;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A digest of what a plan means. Plans with one fingerprint give the same rows from the same stored tables.
 *
 * <p>It depends on operators, stored names, types, constants and accumulators, and on the {@link Signature} of each declared
 * function. It does not depend on labels, on where a projection stands, or on how a function is written or printed. A term
 * without a signature, such as the input of an accumulator, counts by its {@link Primitive} tree.
 */
public final class Fingerprint {
    /** Raise this when a release changes the rows that some plan gives, and no function's revision can say so. Every view then rebuilds. */
    private static final int REVISION = 1;

    /** The digests of a relation's rows, and of the value that each column has in such a row. */
    private record Relation(String rows, Map<Column, String> columns) {}

    private final MessageDigest sha256;

    /** The columns of the enclosing queries and lambdas, whose number keeps their digests apart from those of inner ones. */
    private final Map<Column, String> outer;

    private final int depth;

    private Fingerprint(MessageDigest sha256, Map<Column, String> outer, int depth) {
        this.sha256 = sha256;
        this.outer = outer;
        this.depth = depth;
    }

    public static String of(Plan plan) {
        try {
            return new Fingerprint(MessageDigest.getInstance("SHA-256"), Map.of(), 0).query(plan);
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private String query(Plan plan) {
        Relation result = relation(plan);
        return digest(
                REVISION,
                result.rows,
                values(plan.columns(), result.columns),
                plan.columns().stream().map(Column::type).toList());
    }

    private Relation relation(Plan plan) {
        List<Relation> inputs = plan instanceof Plan.Union
                ? List.of()
                : plan.inputs().stream().map(this::relation).toList();
        Map<Column, String> columns = new HashMap<>(outer);
        inputs.forEach(input -> columns.putAll(input.columns));
        List<String> below = inputs.stream().map(Relation::rows).toList();
        if (plan instanceof Plan.Scan scan) {
            scan.stored()
                    .forEach((column, name) -> columns.put(column, digest(depth, scan.table(), name, column.type())));
            return new Relation(digest("scan", scan.table()), columns);
        } else if (plan instanceof Plan.Project project) {
            Map<Column, String> outputs = new HashMap<>(outer);
            project.outputs().forEach((column, value) -> outputs.put(column, value(value, columns)));
            return new Relation(below.get(0), outputs);
        } else if (plan instanceof Plan.Join join) {
            return join(join, inputs.get(0), inputs.get(1));
        } else if (plan instanceof Plan.Aggregate aggregate) {
            List<?> sets = aggregate.groupingSets().stream()
                    .map(set -> values(set, columns))
                    .toList();
            String rows = digest("aggregate", below, values(aggregate.keys().values(), columns), sets);
            Map<Column, String> outputs = new HashMap<>(outer);
            aggregate.keys().forEach((column, key) -> outputs.put(column, digest(rows, value(key, columns))));
            aggregate.calls().forEach((column, call) -> outputs.put(column, digest(rows, call(call, columns))));
            return new Relation(rows, outputs);
        } else if (plan instanceof Plan.Windowed window) {
            Map<Column, String> outputs = new HashMap<>(columns);
            window.calls().forEach((column, call) -> outputs.put(column, digest(below, window(call, columns))));
            return new Relation(below.get(0), outputs);
        } else if (plan instanceof Plan.Shared) {
            return inputs.get(0);
        }
        // Each column that one of the other nodes adds is known by its place.
        String rows = digest(depth, description(plan, columns), below, values(plan.expressions(), columns));
        List<Column> added = new ArrayList<>(plan.columns());
        if (plan instanceof Plan.Unary node) {
            added.subList(0, node.input().columns().size()).clear();
        }
        for (int i = 0; i < added.size(); i++) {
            columns.put(added.get(i), digest(rows, i, added.get(i).type()));
        }
        return new Relation(rows, columns);
    }

    /** What a node consists of, apart from its inputs and its expressions. */
    private List<?> description(Plan plan, Map<Column, String> columns) {
        if (plan instanceof Plan.Filter) {
            return List.of("filter");
        } else if (plan instanceof Plan.Unnest) {
            return List.of("unnest");
        } else if (plan instanceof Plan.Arrival) {
            return List.of("arrival");
        } else if (plan instanceof Plan.Sort sort) {
            return List.of("sort", order(sort.keys(), columns));
        } else if (plan instanceof Plan.Limit limit) {
            return List.of("limit", limit.count(), limit.offset());
        } else if (plan instanceof Plan.Values values) {
            return List.of("values", values.rows().size());
        } else if (plan instanceof Plan.Numbers numbers) {
            return List.of("numbers", numbers.start(), numbers.end(), numbers.step());
        } else if (plan instanceof Plan.Union union) {
            return List.of("union", union.inputs().stream().map(this::query).toList());
        }
        Plan.FileScan scan = (Plan.FileScan) plan;
        return List.of(
                "files", scan.layout(), scan.paths(), List.copyOf(scan.stored().values()));
    }

    /** A column is marked with its side, as both sides may read one table, and an outer join pads what was computed below it. */
    private Relation join(Plan.Join join, Relation left, Relation right) {
        Map<Column, String> columns = new HashMap<>(outer);
        join.right().columns().forEach(column -> columns.put(column, digest("right", value(column, right.columns))));
        join.left().columns().forEach(column -> columns.put(column, digest("left", value(column, left.columns))));
        return new Relation(
                digest("join", join.kind(), left.rows, right.rows, value(join.condition(), columns)), columns);
    }

    private String call(AggregateCall call, Map<Column, String> columns) {
        String filter = call.filter() == null ? null : value(call.filter(), columns);
        return digest(
                // A tally stores what a bag does. Only the engine's plan for it differs.
                call.reduction() == Reduction.TALLY ? Reduction.BAG : call.reduction(),
                call.type(),
                values(call.inputs(), columns),
                call.distinct(),
                filter,
                order(call.orderBy(), columns));
    }

    private String window(WindowCall call, Map<Column, String> columns) {
        WindowCall.Frame frame = call.frame();
        List<?> edges = frame == null
                ? null
                : List.of(frame.rows(), frame.start(), frame.startOffset(), frame.end(), frame.endOffset());
        return digest(
                call(call.call(), columns), values(call.partitionBy(), columns), order(call.orderBy(), columns), edges);
    }

    private List<?> order(List<SortKey> keys, Map<Column, String> columns) {
        return keys.stream()
                .map(key -> List.of(value(key.expression(), columns), key.descending(), key.nullsFirst()))
                .toList();
    }

    private List<String> values(Collection<? extends Expression> expressions, Map<Column, String> columns) {
        return expressions.stream()
                .map(expression -> value(expression, columns))
                .toList();
    }

    private String value(Expression expression, Map<Column, String> columns) {
        if (expression instanceof Column column) {
            return requireNonNull(columns.get(column), column::name);
        } else if (expression instanceof Expression.Literal literal) {
            return digest("literal", literal.type(), literal.value());
        } else if (expression instanceof Expression.Call call) {
            return digest("call", meaning(call.term()), call.type(), values(call.children(), columns));
        } else if (expression instanceof Expression.Subquery subquery) {
            // The subquery may compute a column just as the enclosing query does, but for another row.
            Map<Column, String> enclosing = Maps.mapValues(columns, value -> digest("outer", value));
            String query = new Fingerprint(sha256, enclosing, depth + 1).query(subquery.query());
            return digest("subquery", subquery.kind(), query, values(subquery.children(), columns));
        }
        Expression.Transform transform = (Expression.Transform) expression;
        Map<Column, String> inner = new HashMap<>(columns);
        inner.put(transform.element(), digest("element", depth));
        return digest(
                "transform",
                value(transform.array(), columns),
                new Fingerprint(sha256, inner, depth + 1).value(transform.body(), inner));
    }

    private static List<?> meaning(Term term) {
        Signature signature = term.signature();
        return signature == null
                ? List.of(tree(term.value()), tree(term.test()))
                : List.of(
                        signature.function(),
                        signature.revision(),
                        signature.arguments().stream()
                                .map(argument ->
                                        Arrays.asList(argument.type(), argument.constant() != null, argument.known()))
                                .toList());
    }

    private static List<?> tree(Primitive node) {
        return List.of(
                node.getClass().getSimpleName(),
                attributes(node),
                node.operands().stream().map(Fingerprint::tree).toList());
    }

    /** What a node consists of, apart from its operands. */
    private static List<?> attributes(Primitive node) {
        if (node instanceof Primitive.Argument argument) {
            return List.of(argument.index(), argument.truth());
        } else if (node instanceof Primitive.Literal literal) {
            return Arrays.asList(literal.type(), literal.value());
        } else if (node instanceof Primitive.Untyped constant) {
            return Arrays.asList(constant.value() instanceof String, constant.value());
        } else if (node instanceof Primitive.Variable variable) {
            return List.of(variable.name());
        } else if (node instanceof Primitive.Operation operation) {
            return List.of(operation.operator());
        } else if (node instanceof Primitive.Call call) {
            return List.of(call.function());
        } else if (node instanceof Primitive.Cast cast) {
            return List.of(cast.type(), cast.tries());
        } else if (node instanceof Primitive.ForeignCast cast) {
            return List.of(cast.type());
        } else if (node instanceof Primitive.Lambda lambda) {
            return lambda.parameters();
        } else if (node instanceof Primitive.Let let) {
            return List.of(let.name());
        }
        return node instanceof Primitive.Struct struct ? struct.names() : List.of();
    }

    private String digest(@Nullable Object... parts) {
        StringBuilder text = new StringBuilder();
        append(Arrays.asList(parts), text);
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(sha256.digest(ByteStrings.bytes(text.toString())));
    }

    /** Each scalar follows its length, so no two structures have one text. Floats are in hexadecimal, which no JDK changes. */
    private static void append(@Nullable Object part, StringBuilder text) {
        if (part instanceof List<?> items) {
            text.append('(');
            items.forEach(item -> append(item, text));
            text.append(')');
        } else if (part == null) {
            text.append('-');
        } else {
            String scalar = part instanceof Double || part instanceof Float
                    ? Double.toHexString(((Number) part).doubleValue())
                    : part.toString();
            text.append(scalar.length()).append(':').append(scalar);
        }
    }
}
