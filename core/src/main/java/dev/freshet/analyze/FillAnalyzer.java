package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.INVALID_WITH_FILL_EXPRESSION;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;
import static dev.freshet.error.ErrorCode.UNKNOWN_IDENTIFIER;
import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Maps;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.plan.WindowCall;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.OrderItem;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Quoting;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * ORDER BY .. WITH FILL. For each value of the keys before the filled one, a series runs from FROM (or the first value) up
 * to TO (or the last value). Its values that no row has become rows, with defaults in the other columns.
 */
final class FillAnalyzer {
    private final Query.Select select;
    private final SelectList list;
    private final int place;
    private final OrderItem item;
    private final OrderItem.Fill fill;

    private FillAnalyzer(Query.Select select, SelectList list, int place) {
        this.select = select;
        this.list = list;
        this.place = place;
        this.item = select.orderBy().get(place);
        this.fill = requireNonNull(item.fill());
    }

    static Optional<FillAnalyzer> of(Query.Select select, SelectList list) {
        List<OrderItem> filled =
                select.orderBy().stream().filter(item -> item.fill() != null).toList();
        if (filled.size() > 1) {
            throw new QueryException(
                    NOT_IMPLEMENTED, filled.get(1).expression().position(), "WITH FILL is supported on one key only");
        }
        if (filled.isEmpty() && select.interpolate() != null) {
            throw new QueryException(SYNTAX_ERROR, select.position(), "INTERPOLATE needs WITH FILL");
        }
        return filled.stream()
                .findFirst()
                .map(item -> new FillAnalyzer(select, list, select.orderBy().indexOf(item)));
    }

    /** The later expressions are those that the rest of the query will ask for. From here on each is a plain column. */
    void plan(PlanBuilder builder, List<Expression> later) {
        Position position = item.expression().position();
        List<Expression> keys = select.orderBy().subList(0, place + 1).stream()
                .map(each -> builder.prepare(list.key(each.expression()), position, "ORDER BY"))
                .toList();
        Map<Expression, Column> names = new LinkedHashMap<>();
        keys.forEach(key -> names.putIfAbsent(key, new Column("key", key.type())));
        later.stream()
                .map(each -> builder.prepare(each, position, "ORDER BY"))
                .forEach(value -> names.putIfAbsent(value, new Column("value", value.type())));
        List<Column> columns = List.copyOf(names.values());
        List<Column> keyColumns =
                keys.stream().map(key -> requireNonNull(names.get(key))).toList();
        Plan rows = new Plan.Shared(Plans.project(builder.plan(), Maps.zip(columns, List.copyOf(names.keySet()))));

        Column isOriginal = new Column("original", Types.UINT8);
        Map<Column, Expression> padded = new LinkedHashMap<>();
        columns.forEach(column ->
                padded.put(column, keyColumns.contains(column) ? column : Expressions.defaultOf(column.type())));
        padded.put(isOriginal, Expressions.FALSE);
        Plan gaps = Plans.project(
                Plans.matching(Plan.Join.Kind.ANTI, series(rows, keyColumns), keyColumns, rows, keyColumns), padded);
        Plan all = Plans.union(gaps.columns(), List.of(Plans.extend(rows, Map.of(isOriginal, Expressions.TRUE)), gaps));
        List<Column> carried = interpolated(builder).stream()
                .map(value -> requireNonNull(names.get(value)))
                .filter(column -> !keyColumns.contains(column))
                .toList();
        builder.add(input -> carry(all, carried, keyColumns, isOriginal));
        builder.grouped(new LinkedHashMap<>(names));
    }

    private Plan series(Plan rows, List<Column> keys) {
        Column key = keys.get(place);
        Type type = key.type().base();
        if (!Types.isNumber(type) && !Types.isTemporal(type)) {
            throw invalid("WITH FILL needs a number, a Date or a DateTime, not " + type);
        }
        boolean down = item.descending();
        Column low = new Column("low", type.orNull());
        Column high = low.copy();
        Plan bounds = new Plan.Aggregate(
                rows,
                Plans.identity(keys.subList(0, place)),
                Maps.zip(
                        List.of(low, high),
                        List.of(AggregateCall.of(Accumulator::min, key), AggregateCall.of(Accumulator::max, key))));
        Expression from = fill.from() == null
                ? (down ? high : low)
                : Expressions.cast(list.expressions().constant(fill.from()), type);
        Expression to = fill.to() == null ? (down ? low : high) : bound(fill.to(), type);

        Expression.Literal step = fill.step() == null
                ? new Expression.Literal(Types.INT8, down ? -1L : 1L)
                : list.expressions().constant(fill.step());
        if (!(step.value() instanceof Number size)
                || size.doubleValue() == 0
                || (size.doubleValue() < 0) != down
                || (step.type() instanceof Type.Interval && !Types.isTemporal(type))) {
            throw invalid(
                    "The STEP of WITH FILL must be above 0 for ASC and below 0 for DESC, and an INTERVAL only for a Date or a DateTime");
        }
        Column index = new Column("index", Types.UINT64);
        Expression distance;
        Expression offset;
        if (Types.isTemporal(type)) {
            TimeUnitName unit = step.type() instanceof Type.Interval interval
                    ? interval.unit()
                    : Types.isDate(type) ? TimeUnitName.DAY : TimeUnitName.SECOND;
            distance = Expressions.call("dateDiff", Expressions.literal(unit.name()), from, to);
            offset = Expressions.call(
                    "toInterval" + unit.title(),
                    Expressions.call("multiply", index, Expressions.literal(size.longValue())));
        } else {
            distance =
                    Expressions.call("minus", Expressions.call("toFloat64", to), Expressions.call("toFloat64", from));
            offset = Expressions.call("multiply", index, step);
        }
        // One more than can be needed, as months and floats do not divide evenly. The filter below decides.
        Expression count = Expressions.call(
                "plus",
                Expressions.call("divide", distance, new Expression.Literal(Types.FLOAT64, size.doubleValue())),
                Expressions.literal(2));
        Plan steps = new Plan.Unnest(
                bounds,
                index,
                Expressions.call(
                        "range", Expressions.call("toUInt64", Expressions.call("greatest", count, Expressions.FALSE))));
        Expression value = Expressions.call("plus", from, offset);
        Map<Column, Expression> outputs = Plans.identity(keys.subList(0, place));
        outputs.put(key, Expressions.cast(value, key.type()));
        return Plans.distinct(
                Plans.project(Plans.filter(steps, Expressions.call(down ? "greater" : "less", value, to)), outputs));
    }

    /** A number keeps its own type, as TO may lie just outside the key's. */
    private Expression bound(Expr syntax, Type type) {
        Expression value = list.expressions().constant(syntax);
        return Types.isNumber(type) && Types.isNumber(value.type()) ? value : Expressions.cast(value, type);
    }

    private QueryException invalid(String message) {
        return new QueryException(
                INVALID_WITH_FILL_EXPRESSION, item.expression().position(), message);
    }

    private List<Expression> interpolated(PlanBuilder builder) {
        List<Expr.Aliased> named = select.interpolate();
        if (named == null) {
            return List.of();
        }
        if (named.isEmpty()) {
            return list.values().stream().map(builder::restate).toList();
        }
        return named.stream()
                .map(each -> {
                    if (!(each.expression() instanceof Expr.Identifier name
                            && String.join(".", name.parts()).equals(each.name()))) {
                        throw new QueryException(
                                NOT_IMPLEMENTED,
                                each.position(),
                                "INTERPOLATE repeats a column's last value, and takes no other expression");
                    }
                    return builder.restate(list.items().stream()
                            .filter(column -> column.name().equals(each.name()))
                            .findFirst()
                            .orElseThrow(() -> new QueryException(
                                    UNKNOWN_IDENTIFIER,
                                    each.position(),
                                    "INTERPOLATE needs a selected column, not " + Quoting.backQuoted(each.name())))
                            .value());
                })
                .toList();
    }

    /** A filled row takes these columns from the last original row before it. */
    private Plan carry(Plan all, List<Column> carried, List<Column> keys, Column isOriginal) {
        if (carried.isEmpty()) {
            return all;
        }
        Expression values = Expressions.call("tuple", carried);
        Column last = new Column("last", values.type());
        WindowCall call = new WindowCall(
                AggregateCall.folding(Reduction.LAST, values).onlyIf(isOriginal).forWindow(),
                List.copyOf(keys.subList(0, place)),
                List.of(new SortKey(keys.get(place), item.descending(), item.nullsFirst())),
                null);
        Map<Column, Expression> outputs = Plans.identity(all.columns());
        Expression keepsOwn = Expressions.or(List.of(isOriginal, Expressions.call("isNull", last)));
        for (int i = 0; i < carried.size(); i++) {
            Column column = carried.get(i);
            outputs.put(
                    column,
                    Expressions.cast(
                            Expressions.call("if", keepsOwn, column, Expressions.field(last, i)), column.type()));
        }
        return Plans.project(new Plan.Windowed(all, Map.of(last, call)), outputs);
    }
}
