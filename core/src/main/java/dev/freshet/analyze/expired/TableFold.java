package dev.freshet.analyze.expired;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * What a view keeps of one table's expired rows: for each value of the keys, a row of states, and a row for each distinct value
 * that an aggregate needs. The keys are all that the query uses of a row in any other way, such as a group's key or a join's.
 *
 * <p>The order and the names of the columns are part of the stored format, and {@code StoredHistoryTest} opens rows that were stored so.
 */
public final class TableFold {
    /** The part of the rows that hold states. Distinct values have the numbers from 1. */
    private static final long STATES = 0;

    /** The distinct values of an expression among the rows that meet a condition. */
    record Values(Expression value, Expression condition) {}

    private final int number;
    private final OwnRows own;
    private final Column fold = new Column(KeptTable.FOLD, Types.INT64);
    private final Column part = new Column(KeptTable.PART, Types.INT64);
    private final Map<Expression, Column> keys = new LinkedHashMap<>();
    private final Map<Values, Column> values = new LinkedHashMap<>();
    private final States states = new States();
    /** How many expired rows a folded one stands for. It is 0 in a row that holds a distinct value. */
    private final Column rowCount = states.add(AggregateCall.countRows()).column();

    /** The keys of the view's groups that these rows reach, as expressions that may use other tables too. */
    private final Map<Column, Expression> groupKeys = new HashMap<>();

    TableFold(int number, OwnRows own) {
        this.number = number;
        this.own = own;
    }

    public TableDefinition table() {
        return own.table();
    }

    /** The columns on which a condition for {@link #decided} is stated. */
    public Plan.Scan source() {
        return own.scan();
    }

    int number() {
        return number;
    }

    OwnRows own() {
        return own;
    }

    Map<Expression, Column> keys() {
        return keys;
    }

    Map<Values, Column> values() {
        return values;
    }

    States states() {
        return states;
    }

    Map<Column, Expression> groupKeys() {
        return groupKeys;
    }

    /** Restates an expression on the folded rows. Its largest parts that an expired row decides become keys. */
    Expression keyed(Expression expression) {
        Expressions.largestParts(expression, own::decide)
                .forEach(key -> keys.computeIfAbsent(key, any -> new Column("key", key.type())));
        return Expressions.replace(expression, keys);
    }

    Column value(Values wanted) {
        return values.computeIfAbsent(
                wanted, any -> new Column("value", wanted.value().type()));
    }

    /** True in the rows that hold these values. */
    Expression holds(Values wanted) {
        return isPart(List.copyOf(values.keySet()).indexOf(wanted) + 1L);
    }

    private Expression isPart(long other) {
        return Expressions.call("equals", part, Expressions.literal(other));
    }

    /** Restates a condition on the table's rows on the folded ones, if all the rows of each agree on it. */
    public Optional<Expression> decided(Expression condition) {
        return Optional.of(Expressions.replace(condition, keys))
                .filter(restated -> keys.values().containsAll(Expressions.columns(restated)));
    }

    /** The columns of states and of distinct values, by what they mean. */
    Map<Object, Column> contents() {
        Map<Object, Column> columns = new LinkedHashMap<>();
        values.forEach((kept, column) ->
                columns.put(List.of(own.meaning(kept.value()), own.meaning(kept.condition())), column));
        states.all().forEach((call, state) -> columns.put(own.meaning(call), state.column()));
        return columns;
    }

    List<?> meaning() {
        return List.of(
                own.meaning(),
                keys.keySet().stream().map(own::meaning).toList(),
                List.copyOf(contents().keySet()));
    }

    /** This fold's own columns, with their names in the table that keeps them. */
    Map<Column, String> names() {
        Map<Column, String> names = new LinkedHashMap<>();
        BiConsumer<Column, String> add = (column, role) -> names.put(column, number + " " + role + " " + names.size());
        keys.values().forEach(key -> add.accept(key, "key"));
        values.values().forEach(value -> add.accept(value, "value"));
        // A tally stores what a bag does.
        states.all()
                .values()
                .forEach(state -> add.accept(
                        state.column(),
                        (state.reduction() == Reduction.TALLY ? Reduction.BAG : state.reduction())
                                .name()
                                .toLowerCase(Locale.ROOT)));
        return names;
    }

    /** The columns of {@link #names}, after the two that tell to which fold and to which of its parts a row belongs. */
    Map<Column, String> allNames() {
        Map<Column, String> names = Maps.zip(List.of(fold, part), List.of(KeptTable.FOLD, KeptTable.PART));
        names.putAll(names());
        return names;
    }

    /** True in this fold's rows, among those of all the view's folds. */
    public Expression isOwn() {
        return Expressions.call("equals", fold, Expressions.literal(number));
    }

    /** The columns in which no two of the stored rows agree. */
    public List<Column> identity() {
        return Lists.concat(Lists.concat(keys.values(), values.values()), List.of(part));
    }

    /** Folds rows that have the columns of the table's scan. */
    public Plan of(Plan expired) {
        Plan rows = Plans.shared(Plans.replaceScans(own.plan(), scan -> Plans.rename(expired, scan.columns())));
        Map<Column, Expression> groups = Maps.zip(List.copyOf(keys.values()), List.copyOf(keys.keySet()));
        // Without keys there is a row of states even for no rows.
        List<Plan> parts = new ArrayList<>(
                List.of(asPart(STATES, Plans.filter(states.of(rows, groups), Expressions.isPositive(rowCount)))));
        values.forEach((wanted, column) -> {
            Map<Column, Expression> pairs = new LinkedHashMap<>(groups);
            pairs.put(column, wanted.value());
            parts.add(
                    asPart(parts.size(), new Plan.Aggregate(Plans.filter(rows, wanted.condition()), pairs, Map.of())));
        });
        return Plans.union(parts.get(0).columns(), parts);
    }

    private Plan asPart(long which, Plan rows) {
        Map<Column, Expression> outputs =
                Maps.zip(List.of(fold, part), List.of(Expressions.literal(number), Expressions.literal(which)));
        outputs.putAll(Plans.identity(keys.values()));
        values.values().forEach(value -> outputs.put(value, Expressions.defaultOf(value.type())));
        states.all().values().forEach(state -> outputs.put(state.column(), state.absent()));
        outputs.putAll(Plans.identity(rows.columns()));
        return Plans.project(rows, outputs);
    }

    /** One row for each identity, from stored rows and newer ones. */
    public Plan merged(Plan older, Plan newer) {
        Column age = new Column("age", Types.INT64);
        List<Column> columns = List.copyOf(allNames().keySet());
        Plan both = Plans.union(
                Lists.concat(columns, List.of(age)),
                List.of(
                        Plans.extend(older, Map.of(age, Expressions.literal(0))),
                        Plans.extend(newer, Map.of(age, Expressions.literal(1)))));
        return Plans.select(states.merged(both, Lists.concat(identity(), List.of(fold)), age, Map.of()), columns);
    }
}
