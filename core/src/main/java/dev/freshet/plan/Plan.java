package dev.freshet.plan;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A relation. Maps in a node iterate in a fixed order, so that one plan always prints the same SQL. */
public sealed interface Plan {
    List<Column> columns();

    default List<Plan> inputs() {
        return List.of();
    }

    /** What the node evaluates on the rows of its inputs. */
    default List<Expression> expressions() {
        return List.of();
    }

    /** This node with other inputs and expressions, which give the same columns. */
    default Plan map(UnaryOperator<Plan> input, UnaryOperator<Expression> expression) {
        return this;
    }

    <R> R accept(Visitor<R> visitor);

    /** Has no defaults, so a new node fails the build until every pass handles it. */
    interface Visitor<R> {
        R scan(Scan scan);

        R values(Values values);

        R numbers(Numbers numbers);

        R fileScan(FileScan scan);

        R filter(Filter filter);

        R project(Project project);

        R aggregate(Aggregate aggregate);

        R join(Join join);

        R union(Union union);

        R sort(Sort sort);

        R limit(Limit limit);

        R window(Windowed window);

        R unnest(Unnest unnest);

        R shared(Shared shared);

        R arrival(Arrival arrival);
    }

    /** A node with one input. */
    sealed interface Unary extends Plan {
        Plan input();

        @Override
        default List<Plan> inputs() {
            return List.of(input());
        }

        @Override
        default List<Column> columns() {
            return input().columns();
        }

        default Plan withInput(Plan other) {
            return map(input -> other, expression -> expression);
        }
    }

    /**
     * Reads a DuckDB table.
     *
     * @param tableId is that of the versioned table whose live rows these are, or else {@link #UNVERSIONED}
     * @param stored gives each column's name in DuckDB
     */
    record Scan(long tableId, String table, Map<Column, String> stored) implements Plan {
        public static final long UNVERSIONED = 0;

        /** The same columns, from another table of the same layout. */
        public Scan from(String other) {
            return new Scan(UNVERSIONED, other, stored);
        }

        /** This scan with one more stored column, which may be among its columns already under another identity. */
        public Scan with(Column column, String name) {
            Map<Column, String> more = new LinkedHashMap<>(stored);
            more.put(column, name);
            return new Scan(tableId, table, more);
        }

        @Override
        public List<Column> columns() {
            return List.copyOf(stored.keySet());
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.scan(this);
        }
    }

    /** Rows of expressions that use no column. */
    record Values(List<Column> columns, List<List<Expression>> rows) implements Plan {
        @Override
        public List<Expression> expressions() {
            return rows.stream().flatMap(List::stream).toList();
        }

        @Override
        public Plan map(UnaryOperator<Plan> input, UnaryOperator<Expression> expression) {
            return new Values(
                    columns,
                    rows.stream()
                            .map(row -> row.stream().map(expression).toList())
                            .toList());
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.values(this);
        }
    }

    /** The numbers from start up to, and without, end. */
    record Numbers(Column number, long start, long end, long step) implements Plan {
        @Override
        public List<Column> columns() {
            return List.of(number);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.numbers(this);
        }
    }

    /** Reads files, whose paths were checked. {@code stored} gives each column's name in them. */
    record FileScan(FileLayout layout, List<String> paths, Map<Column, String> stored) implements Plan {
        @Override
        public List<Column> columns() {
            return List.copyOf(stored.keySet());
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.fileScan(this);
        }
    }

    /** Keeps rows whose predicate is true. A NULL predicate drops the row. */
    record Filter(Plan input, Expression predicate) implements Unary {
        @Override
        public List<Expression> expressions() {
            return List.of(predicate);
        }

        @Override
        public Plan map(UnaryOperator<Plan> change, UnaryOperator<Expression> expression) {
            return new Filter(change.apply(input), expression.apply(predicate));
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.filter(this);
        }
    }

    /** Computes columns. An input column passes through by mapping to itself. */
    record Project(Plan input, Map<Column, Expression> outputs) implements Unary {
        @Override
        public List<Column> columns() {
            return List.copyOf(outputs.keySet());
        }

        @Override
        public List<Expression> expressions() {
            return List.copyOf(outputs.values());
        }

        @Override
        public Plan map(UnaryOperator<Plan> change, UnaryOperator<Expression> expression) {
            return new Project(change.apply(input), Maps.mapValues(outputs, expression));
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.project(this);
        }
    }

    /**
     * One row for each group; without keys, exactly one row. DISTINCT is this without calls.
     *
     * @param groupingSets is empty for a plain GROUP BY. Otherwise every key is an input column, and is NULL in the rows
     *     of a set that lacks it.
     */
    record Aggregate(
            Plan input, Map<Column, Expression> keys, Map<Column, AggregateCall> calls, List<List<Column>> groupingSets)
            implements Unary {
        public Aggregate(Plan input, Map<Column, Expression> keys, Map<Column, AggregateCall> calls) {
            this(input, keys, calls, List.of());
        }

        @Override
        public List<Column> columns() {
            return Lists.concat(keys.keySet(), calls.keySet());
        }

        @Override
        public List<Expression> expressions() {
            return Stream.concat(
                            keys.values().stream(),
                            calls.values().stream().flatMap(call -> call.expressions().stream()))
                    .toList();
        }

        @Override
        public Plan map(UnaryOperator<Plan> change, UnaryOperator<Expression> expression) {
            return new Aggregate(
                    change.apply(input),
                    Maps.mapValues(keys, expression),
                    Maps.mapValues(calls, call -> call.map(expression)),
                    groupingSets);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.aggregate(this);
        }
    }

    /** Standard SQL's join: a missing side is NULL whatever its columns' types, until a projection pads it. */
    record Join(Kind kind, Plan left, Plan right, Expression condition) implements Plan {
        /** SEMI and ANTI give the left columns alone. ASOF takes the nearest match by the condition's one inequality. */
        public enum Kind {
            INNER,
            LEFT,
            FULL,
            SEMI,
            ANTI,
            ASOF_INNER,
            ASOF_LEFT
        }

        @Override
        public List<Column> columns() {
            return kind == Kind.SEMI || kind == Kind.ANTI
                    ? left.columns()
                    : Lists.concat(left.columns(), right.columns());
        }

        /** This join of other inputs. It folds away if an input that it needs is empty. */
        public Plan with(Plan otherLeft, Plan otherRight) {
            Join join = new Join(kind, otherLeft, otherRight, condition);
            boolean noLeft = Plans.isEmpty(otherLeft);
            boolean noRight = Plans.isEmpty(otherRight);
            boolean isEmpty = switch (kind) {
                case INNER, SEMI, ASOF_INNER -> noLeft || noRight;
                case LEFT, ANTI, ASOF_LEFT -> noLeft;
                case FULL -> noLeft && noRight;
            };
            return isEmpty ? Plans.empty(join.columns()) : noRight && kind == Kind.ANTI ? otherLeft : join;
        }

        public boolean isAsOf() {
            return kind == Kind.ASOF_INNER || kind == Kind.ASOF_LEFT;
        }

        public Join as(Kind other) {
            return new Join(other, left, right, condition);
        }

        @Override
        public List<Plan> inputs() {
            return List.of(left, right);
        }

        @Override
        public List<Expression> expressions() {
            return List.of(condition);
        }

        @Override
        public Plan map(UnaryOperator<Plan> change, UnaryOperator<Expression> expression) {
            return new Join(kind, change.apply(left), change.apply(right), expression.apply(condition));
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.join(this);
        }
    }

    /** UNION ALL. Columns are matched by position, and have the same types in every input. */
    record Union(List<Column> columns, List<Plan> inputs) implements Plan {
        @Override
        public Plan map(UnaryOperator<Plan> change, UnaryOperator<Expression> expression) {
            return new Union(columns, inputs.stream().map(change).toList());
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.union(this);
        }
    }

    /** Filters, projections and limits above it keep the order. */
    record Sort(Plan input, List<SortKey> keys) implements Unary {
        @Override
        public List<Expression> expressions() {
            return keys.stream().map(SortKey::expression).toList();
        }

        @Override
        public Plan map(UnaryOperator<Plan> change, UnaryOperator<Expression> expression) {
            return new Sort(
                    change.apply(input),
                    keys.stream().map(key -> key.map(expression)).toList());
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.sort(this);
        }
    }

    record Limit(Plan input, long count, long offset) implements Unary {
        public static final long ALL = Long.MAX_VALUE;

        @Override
        public Plan map(UnaryOperator<Plan> change, UnaryOperator<Expression> expression) {
            return new Limit(change.apply(input), count, offset);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.limit(this);
        }
    }

    /** Adds a column for each window call. */
    record Windowed(Plan input, Map<Column, WindowCall> calls) implements Unary {
        @Override
        public List<Column> columns() {
            return Lists.concat(input.columns(), calls.keySet());
        }

        @Override
        public List<Expression> expressions() {
            return calls.values().stream()
                    .flatMap(call -> call.expressions().stream())
                    .toList();
        }

        @Override
        public Plan map(UnaryOperator<Plan> change, UnaryOperator<Expression> expression) {
            return new Windowed(change.apply(input), Maps.mapValues(calls, call -> call.map(expression)));
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.window(this);
        }
    }

    /** Repeats each row for each element of the array. */
    record Unnest(Plan input, Column element, Expression array) implements Unary {
        @Override
        public List<Column> columns() {
            return Lists.concat(input.columns(), List.of(element));
        }

        @Override
        public List<Expression> expressions() {
            return List.of(array);
        }

        @Override
        public Plan map(UnaryOperator<Plan> change, UnaryOperator<Expression> expression) {
            return new Unnest(change.apply(input), element, expression.apply(array));
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.unnest(this);
        }
    }

    /** Numbers the rows as they come. The numbers serve only as an order, so a subset may be numbered on its own. */
    record Arrival(Plan input, Column number) implements Unary {
        @Override
        public List<Column> columns() {
            return Lists.concat(input.columns(), List.of(number));
        }

        @Override
        public Plan map(UnaryOperator<Plan> change, UnaryOperator<Expression> expression) {
            return new Arrival(change.apply(input), number);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.arrival(this);
        }
    }

    /** A node whose input is printed and evaluated once, however often this very object occurs in a statement. */
    record Shared(Plan input) implements Unary {
        @Override
        public Plan map(UnaryOperator<Plan> change, UnaryOperator<Expression> expression) {
            return new Shared(change.apply(input));
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.shared(this);
        }
    }
}
