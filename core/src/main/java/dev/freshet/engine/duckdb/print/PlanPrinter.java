package dev.freshet.engine.duckdb.print;

import static java.util.stream.Collectors.joining;

import dev.freshet.collect.Maps;
import dev.freshet.engine.duckdb.aggregate.AggregateInPlace;
import dev.freshet.engine.duckdb.aggregate.TwoAggregates;
import dev.freshet.function.Stability;
import dev.freshet.function.cast.EngineText;
import dev.freshet.function.cast.SignedZeros;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.WindowCall;
import dev.freshet.rewrite.ZonedRanges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Prints a plan node as a block that offers at least the needed ones of its columns. */
final class PlanPrinter implements Plan.Visitor<SelectBlock> {
    /** From this many rows of constants, one JSON string is quicker for DuckDB to read than a VALUES list. */
    private static final int MANY_ROWS = 4;

    private final SqlPrinter printer;
    private final Set<Column> needed;
    private final Map<Expression, Printed> outer;

    PlanPrinter(SqlPrinter printer, Set<Column> needed, Map<Expression, Printed> outer) {
        this.printer = printer;
        this.needed = needed;
        this.outer = outer;
    }

    private ExpressionPrinter in(SelectBlock block) {
        return new ExpressionPrinter(printer, block.values);
    }

    private Set<Column> neededAnd(Collection<? extends Expression> expressions) {
        Set<Column> all = Expressions.columns(expressions);
        all.addAll(needed);
        return all;
    }

    /** The input's block, ready for a clause with these expressions. It is wrapped if the clause cannot join it. */
    private SelectBlock input(
            Plan input, Set<Column> columns, List<Expression> expressions, Predicate<SelectBlock> canJoin) {
        SelectBlock block = printer.block(input, columns, outer);
        Set<Column> visible = new HashSet<>(input.columns());
        List<Expression> ahead = expressions.stream()
                .flatMap(ExpressionPrinter::subqueriesInLambdas)
                .filter(subquery -> Expressions.columns(subquery).stream()
                        .allMatch(column -> visible.contains(column) || outer.containsKey(column)))
                .toList();
        if (ahead.isEmpty() && canJoin.test(block)) {
            return block;
        }
        Map<Expression, Printed> items = SqlPrinter.passedOn(block, input, columns);
        ahead.forEach(subquery -> items.put(subquery, in(block).value(subquery)));
        return printer.close(block, items, "", outer);
    }

    private static boolean isUnordered(SelectBlock block) {
        return block.orderBy.isEmpty() && block.limit.isEmpty();
    }

    private SelectBlock table(String relation, Map<Column, String> stored) {
        String alias = printer.alias();
        SelectBlock block = new SelectBlock(relation + " AS " + alias, outer);
        stored.forEach((column, name) -> block.values.put(column, Printed.name(alias + "." + name)));
        return block;
    }

    @Override
    public SelectBlock scan(Plan.Scan scan) {
        return table(scan.table(), scan.stored());
    }

    @Override
    public SelectBlock fileScan(Plan.FileScan scan) {
        return table(FileReaders.call(scan), Maps.mapValues(scan.stored(), SqlLiterals::name));
    }

    @Override
    public SelectBlock values(Plan.Values values) {
        List<Column> columns = values.columns();
        List<List<Expression>> rows = values.rows();
        SelectBlock block = new SelectBlock(null, outer);
        if (rows.isEmpty()) {
            columns.forEach(column -> block.values.put(column, Printed.of(SqlLiterals.of(column.type(), null))));
            block.where.add("false");
            return printer.wrap(block, values, needed, outer);
        }
        if (rows.size() == 1 && columns.isEmpty()) {
            return block;
        }
        if (rows.size() >= MANY_ROWS
                && !columns.isEmpty()
                && values.expressions().stream().allMatch(Expression.Literal.class::isInstance)) {
            Type table = new Type.Array(
                    new Type.Tuple(columns.stream().map(Column::type).toList()));
            String json = EngineText.json(
                    table,
                    rows.stream()
                            .map(row -> row.stream()
                                    .map(cell -> ((Expression.Literal) cell).value())
                                    .toList())
                            .toList());
            return printer.over(
                    "(SELECT unnest(%s::JSON::%s, max_depth := 2))"
                            .formatted(SqlLiterals.varchar(json), SqlTypes.of(table)),
                    columns,
                    outer);
        }
        return printer.over(
                rows.stream()
                        .map(row -> "(" + (row.isEmpty() ? "1" : in(block).list(row)) + ")")
                        .collect(joining(", ", "(VALUES ", ")")),
                columns,
                outer);
    }

    @Override
    public SelectBlock numbers(Plan.Numbers numbers) {
        SelectBlock block = table(
                "range(%d, %d, %d)".formatted(numbers.start(), numbers.end(), numbers.step()),
                Map.of(numbers.number(), "range"));
        block.values.computeIfPresent(numbers.number(), (column, signed) -> Printed.of(signed + "::UBIGINT"));
        return block;
    }

    @Override
    public SelectBlock filter(Plan.Filter filter) {
        SelectBlock block = input(
                filter.input(), neededAnd(filter.expressions()), filter.expressions(), inner -> inner.limit.isEmpty());
        block.where.add(in(block).test(filter.predicate()).sql());
        ZonedRanges.impliedBy(filter.predicate())
                .forEach(range -> block.where.add(in(block).test(range).sql()));
        return block;
    }

    @Override
    public SelectBlock project(Plan.Project declared) {
        Plan.Project project = AggregateInPlace.of(declared);
        Map<Column, Expression> outputs = new LinkedHashMap<>(project.outputs());
        outputs.keySet().retainAll(needed);
        List<Expression> expressions = List.copyOf(outputs.values());
        SelectBlock block = input(project.input(), Expressions.columns(expressions), expressions, inner -> true);
        Map<Column, Printed> items = new LinkedHashMap<>();
        outputs.forEach((column, value) -> items.put(column, in(block).value(value)));
        // What is above may use a column many times, and so repeat its SQL.
        boolean mustName = items.values().stream().anyMatch(item -> item.sql().length() > ExpressionPrinter.LONG_SQL)
                || expressions.stream()
                        .anyMatch(
                                value -> Expressions.hasSubquery(value) || Expressions.has(value, Stability.VOLATILE));
        if (mustName) {
            return printer.close(block, items, "", outer);
        }
        block.values.putAll(items);
        return block;
    }

    @Override
    public SelectBlock aggregate(Plan.Aggregate aggregate) {
        Map<Column, AggregateCall> calls = new LinkedHashMap<>(aggregate.calls());
        calls.keySet().retainAll(needed);
        if (calls.isEmpty() && aggregate.keys().isEmpty()) {
            calls.put(new Column("rows", Types.INT64), AggregateCall.countRows());
        }
        Plan.Aggregate wanted =
                new Plan.Aggregate(aggregate.input(), aggregate.keys(), calls, aggregate.groupingSets());
        Optional<Plan> split = TwoAggregates.of(wanted);
        if (split.isPresent()) {
            printer.follow(split.get());
            return split.get().accept(this);
        }
        List<Expression> expressions = wanted.expressions();
        boolean plain = aggregate.groupingSets().isEmpty();
        SelectBlock block = input(
                aggregate.input(), Expressions.columns(expressions), expressions, inner -> plain && isUnordered(inner));
        Map<Column, Printed> items = new LinkedHashMap<>();
        aggregate.keys().forEach((column, key) -> items.put(column, in(block).value(asKey(key))));
        calls.forEach((column, call) -> items.put(column, Printed.of(in(block).aggregate(call))));
        String keys = plain
                ? IntStream.rangeClosed(1, aggregate.keys().size())
                        .mapToObj(Integer::toString)
                        .collect(joining(", "))
                : aggregate.groupingSets().stream()
                        .map(set -> "("
                                + in(block)
                                        .list(set.stream()
                                                .map(PlanPrinter::asKey)
                                                .toList()) + ")")
                        .collect(joining(", ", "GROUPING SETS (", ")"));
        return printer.close(block, items, keys.isEmpty() ? "" : " GROUP BY " + keys, outer);
    }

    /** A group would otherwise show the zero that it met first, and a view would keep that after its row has gone. */
    private static Expression asKey(Expression key) {
        return SqlTypes.holdsFloats(key.type()) ? Expressions.apply("unsignedZeros", key, SignedZeros::unsigned) : key;
    }

    @Override
    public SelectBlock join(Plan.Join join) {
        Set<Column> columns = neededAnd(join.expressions());
        boolean isFull = join.kind() == Plan.Join.Kind.FULL;
        SelectBlock left = isFull ? paddedSide(join.left(), columns) : joinSide(join.left(), columns, true);
        SelectBlock right = isFull || (join.kind() == Plan.Join.Kind.LEFT && !printer.isTop(join))
                ? paddedSide(join.right(), columns)
                : join.kind() == Plan.Join.Kind.ANTI || join.kind() == Plan.Join.Kind.ASOF_LEFT
                        ? optionalSide(join.right(), columns)
                        : joinSide(join.right(), columns, false);
        Map<Expression, Printed> both = new HashMap<>(outer);
        both.putAll(SqlPrinter.passedOn(right, join.right(), columns));
        both.putAll(SqlPrinter.passedOn(left, join.left(), columns));
        String kind = switch (join.kind()) {
            case INNER, LEFT, FULL, SEMI, ANTI -> join.kind().name();
            case ASOF_INNER -> "ASOF";
            case ASOF_LEFT -> "ASOF LEFT";
        };
        SelectBlock joined = new SelectBlock(
                "%s %s JOIN %s ON %s"
                        .formatted(
                                left.from,
                                kind,
                                right.from,
                                new ExpressionPrinter(printer, both).test(join.condition())),
                both);
        joined.isJoin = true;
        return joined;
    }

    /**
     * If statistics show a padded side to be empty, DuckDB 2.0 takes the whole join for empty. It then drops a LIMIT above,
     * folds filters on sums away, and lets sums overflow. So each padded side gets an empty branch of unknown size.
     * A left join at the top needs none.
     */
    private SelectBlock paddedSide(Plan side, Set<Column> columns) {
        SelectBlock block = printer.block(side, columns, outer);
        Map<Expression, Printed> items = SqlPrinter.passedOn(block, side, columns);
        List<Type> types = items.isEmpty()
                ? List.of(Types.UINT8)
                : items.keySet().stream().map(Expression::type).toList();
        String nothing = types.stream()
                .map(type -> "unnest([]::" + SqlTypes.of(type) + "[])")
                .collect(joining(", "));
        return printer.over(
                "((%s) UNION ALL (SELECT %s))".formatted(block.render(List.copyOf(items.values()), ""), nothing),
                List.copyOf(items.keySet()),
                outer);
    }

    /** An anti join and a left ASOF join meet the same fault if a condition empties a bare table. A subquery keeps that from the join. */
    private SelectBlock optionalSide(Plan side, Set<Column> columns) {
        return printer.wrap(printer.block(side, columns, outer), side, columns, outer);
    }

    /** A side needs no subquery if it only picks columns. Joins nest to the left by themselves. */
    private SelectBlock joinSide(Plan side, Set<Column> columns, boolean isLeft) {
        SelectBlock block = printer.block(side, columns, outer);
        boolean isPlain = block.from != null
                && (isLeft || !block.isJoin)
                && block.where.isEmpty()
                && isUnordered(block)
                && SqlPrinter.passedOn(block, side, columns).values().stream()
                        .allMatch(sql -> sql.isName() && !outer.containsValue(sql));
        return isPlain ? block : printer.wrap(block, side, columns, outer);
    }

    @Override
    public SelectBlock union(Plan.Union union) {
        List<Integer> places = Plans.places(union, needed);
        String sql = union.inputs().stream()
                .map(input -> "("
                        + printer.select(
                                input, places.stream().map(input.columns()::get).toList(), outer) + ")")
                .collect(joining(" UNION ALL ", "(", ")"));
        return printer.over(sql, places.stream().map(union.columns()::get).toList(), outer);
    }

    @Override
    public SelectBlock sort(Plan.Sort sort) {
        SelectBlock block =
                input(sort.input(), neededAnd(sort.expressions()), sort.expressions(), inner -> inner.limit.isEmpty());
        block.orderBy = in(block).order(sort.keys());
        return block;
    }

    @Override
    public SelectBlock limit(Plan.Limit limit) {
        SelectBlock block = input(limit.input(), needed, List.of(), inner -> inner.limit.isEmpty());
        // DuckDB takes counts up to 2^62.
        long most = 1L << 62;
        block.limit = (limit.count() >= most ? "" : " LIMIT " + limit.count())
                + (limit.offset() == 0 ? "" : " OFFSET " + Math.min(limit.offset(), most - 1));
        return block;
    }

    @Override
    public SelectBlock window(Plan.Windowed window) {
        Set<Column> columns = neededAnd(window.expressions());
        SelectBlock block = input(window.input(), columns, window.expressions(), PlanPrinter::isUnordered);
        // In a window's keys DuckDB takes neither a call that can raise an error nor a correlated subquery.
        Map<Column, Expression> ahead = new LinkedHashMap<>();
        UnaryOperator<Expression> plain =
                key -> Expressions.hasSubquery(key) || in(block).value(key).mayFail() ? Plans.name(key, ahead) : key;
        Map<Column, WindowCall> calls = Maps.mapValues(window.calls(), call -> call.mapKeys(plain));
        Map<Expression, Printed> passed = SqlPrinter.passedOn(block, window.input(), columns);
        ahead.forEach((column, key) -> passed.put(column, in(block).value(key)));
        boolean mustClose = !ahead.isEmpty() || passed.values().stream().anyMatch(Printed::mayFail);
        SelectBlock rows = mustClose ? printer.close(block, passed, "", outer) : block;
        Map<Expression, Printed> items = SqlPrinter.passedOn(rows, window.input(), needed);
        calls.forEach((column, call) -> items.put(column, Printed.of(in(rows).window(call))));
        return printer.close(rows, items, "", outer);
    }

    @Override
    public SelectBlock unnest(Plan.Unnest unnest) {
        SelectBlock block =
                input(unnest.input(), neededAnd(unnest.expressions()), unnest.expressions(), PlanPrinter::isUnordered);
        Map<Expression, Printed> items = SqlPrinter.passedOn(block, unnest.input(), needed);
        items.put(unnest.element(), Printed.of("unnest(" + in(block).value(unnest.array()) + ")"));
        return printer.close(block, items, "", outer);
    }

    @Override
    public SelectBlock arrival(Plan.Arrival arrival) {
        return Plans.numbered(arrival.input(), arrival.number(), List.of(), List.of())
                .accept(this);
    }

    @Override
    public SelectBlock shared(Plan.Shared shared) {
        String name = printer.shared(shared);
        return table(
                name,
                Maps.zip(
                        shared.columns(),
                        shared.columns().stream().map(printer::name).toList()));
    }
}
