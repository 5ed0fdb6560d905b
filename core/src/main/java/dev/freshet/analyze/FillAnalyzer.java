package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.INVALID_WITH_FILL_EXPRESSION;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;
import static dev.freshet.error.ErrorCode.UNKNOWN_IDENTIFIER;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.names.Aliases;
import dev.freshet.analyze.names.Scope;
import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Fold;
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
import java.util.stream.IntStream;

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
        Map<String, Column> selected = new LinkedHashMap<>();
        list.items()
                .forEach(each ->
                        selected.putIfAbsent(each.name(), requireNonNull(names.get(builder.restate(each.value())))));
        Map<Column, Expression> rules = interpolated(selected, keyColumns);
        builder.add(input -> carry(all, rules, keyColumns, isOriginal));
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

    /** For each interpolated column, its value in a filled row as an expression on the row before. */
    private Map<Column, Expression> interpolated(Map<String, Column> selected, List<Column> keys) {
        List<Expr.Aliased> named = select.interpolate();
        Map<Column, Expression> rules =
                named != null && named.isEmpty() ? Plans.identity(selected.values()) : new LinkedHashMap<>();
        for (Expr.Aliased each : named == null ? List.<Expr.Aliased>of() : named) {
            Column column = selected.get(each.name());
            if (column == null) {
                throw new QueryException(
                        UNKNOWN_IDENTIFIER,
                        each.position(),
                        "INTERPOLATE needs a selected column, not " + Quoting.backQuoted(each.name()));
            }
            Expression value = new ExpressionAnalyzer(
                            list.expressions().context(), Aliases.NONE, Scope.of(selected), null)
                    .analyze(each.expression());
            if (!value.equals(column)
                    && select.orderBy().stream()
                            .anyMatch(key -> list.items().stream()
                                    .anyMatch(own -> own.name().equals(each.name())
                                            && own.value().equals(list.key(key.expression()))))) {
                throw invalid("A key of ORDER BY cannot be interpolated");
            }
            rules.put(column, Expressions.cast(value, column.type()));
        }
        keys.forEach(rules::remove);
        return rules;
    }

    /** A filled row starts from the last original row before it, and applies the rules once for each filled row since. */
    private Plan carry(Plan all, Map<Column, Expression> rules, List<Column> keys, Column isOriginal) {
        if (rules.isEmpty()) {
            return all;
        }
        List<Column> carried =
                List.copyOf(Expressions.columns(Lists.<Expression>concat(rules.keySet(), rules.values())));
        Expression own = Expressions.call("tuple", carried);
        Column last = new Column("last", own.type());
        Column gap = new Column("gap", Types.INT64);
        Column key = keys.get(place);
        List<Expression> prefix = List.copyOf(keys.subList(0, place));
        List<SortKey> order = List.of(new SortKey(key, item.descending(), item.nullsFirst()));
        Plan rows = new Plan.Windowed(
                all,
                Maps.zip(
                        List.of(last, gap),
                        List.of(
                                new WindowCall(
                                        AggregateCall.folding(Reduction.LAST, own)
                                                .onlyIf(isOriginal)
                                                .forWindow(),
                                        prefix,
                                        order,
                                        null),
                                new WindowCall(
                                        AggregateCall.countRows()
                                                .onlyIf(isOriginal)
                                                .forWindow(),
                                        prefix,
                                        order,
                                        null))));
        // Before the first original row, the row before is one of defaults.
        Expression start = Expressions.call("assumeNotNull", last);
        Expression result = start;
        if (!rules.equals(Plans.identity(rules.keySet()))) {
            Column since = new Column("since", new Type.Array(key.type()));
            AggregateCall filled = new AggregateCall(Reduction.LIST, since.type(), List.of(key))
                    .onlyIf(Expressions.call("not", isOriginal));
            rows = new Plan.Windowed(
                    rows,
                    Map.of(since, new WindowCall(filled.forWindow(), Lists.concat(prefix, List.of(gap)), order, null)));
            Column values = last.copy();
            rows = Plans.extend(rows, Map.of(values, stepped(since, start, carried, rules, keys)));
            result = values;
        }
        Map<Column, Expression> outputs = Plans.identity(all.columns());
        for (Column column : rules.keySet()) {
            outputs.put(
                    column,
                    Expressions.cast(
                            Expressions.call(
                                    "if", isOriginal, column, Expressions.field(result, carried.indexOf(column))),
                            column.type()));
        }
        return Plans.project(rows, outputs);
    }

    /** The carried columns of a filled row, from those of the last original row and the filled keys since. */
    private Expression stepped(
            Column since, Expression last, List<Column> carried, Map<Column, Expression> rules, List<Column> keys) {
        Column previous = new Column("previous", last.type());
        Column key = keys.get(place).copy();
        Map<Column, Expression> before = Maps.zip(
                carried,
                IntStream.range(0, carried.size())
                        .mapToObj(i -> Expressions.field(previous, i))
                        .toList());
        List<Expression> next = carried.stream()
                .map(column -> column.equals(keys.get(place))
                        ? key
                        : Expressions.substitute(
                                rules.getOrDefault(
                                        column, keys.contains(column) ? column : Expressions.defaultOf(column.type())),
                                before))
                .toList();
        return Fold.of(since, last, previous, key, Expressions.call("tuple", next), 0);
    }
}
