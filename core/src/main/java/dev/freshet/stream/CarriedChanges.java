package dev.freshet.stream;

import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.function.Accumulator;
import dev.freshet.function.primitive.Term;
import dev.freshet.incremental.Stage;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a stream had yet to give when its view's query changed, and the change that the new query made. The stages cannot tell either
 * any more, so these rows are stored until the stream has passed them. Each has the view's columns, its id, its sign, and the version
 * of the view that brought it.
 */
public final class CarriedChanges {
    private final List<Column> values;
    private final Column rowId = new Column("row_id", Types.STRING);
    private final Column sign = new Column("sign", Types.INT64);
    private final Column version = new Column("version", Types.INT64);
    private final Plan.Scan table;

    /** The columns are the view's. */
    CarriedChanges(StreamDefinition stream, List<Column> columns) {
        values = columns.stream().map(Column::copy).toList();
        table = Stage.scanOf(
                Plan.Scan.UNVERSIONED, tableName(stream), Lists.concat(values, List.of(rowId, sign, version)));
    }

    private static String tableName(StreamDefinition stream) {
        return TableDefinition.storedName(stream.id()) + "_carried";
    }

    public static void drop(Write write, StreamDefinition stream) {
        write.transaction().dropTable(tableName(stream));
    }

    /** For a stream that starts at the offset of another. */
    public static void copy(Write write, StreamDefinition from, StreamDefinition to) {
        if (write.state().offset(from.id()).carried() != null) {
            write.transaction().copyTable(tableName(from), tableName(to));
        }
    }

    /** The stored rows that the offset has not passed. */
    Plan pending(StreamOffset offset) {
        List<Long> versions = offset.carried();
        return versions == null
                ? Plans.empty(table.columns())
                : Plans.filter(table, Expressions.call("greater", version, Expressions.literal(versions.get(0))));
    }

    /** The changed rows in the stored form. */
    Plan signed(ChangedRows changed, long at) {
        return Plans.union(signed(changed, changed.removed(), -1, at), signed(changed, changed.added(), 1, at));
    }

    private Plan signed(ChangedRows changed, Plan rows, long by, long at) {
        return Plans.project(
                rows,
                Maps.zip(
                        table.columns(),
                        Lists.concat(
                                changed.values(),
                                List.of(changed.rowId(), Expressions.literal(by), Expressions.literal(at)))));
    }

    /** Rows that were stored for other columns of the view. A column that they lack has its default, as in a table that has gained one. */
    Plan adapted(CarriedChanges old, Plan rows) {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (Column column : values) {
            outputs.put(
                    column,
                    old.values.stream()
                            .filter(each -> each.name().equals(column.name()))
                            .<Expression>map(each -> Expressions.cast(each, column.type()))
                            .findFirst()
                            .orElseGet(() -> Expressions.defaultOf(column.type())));
        }
        outputs.putAll(Maps.zip(List.of(rowId, sign, version), List.of(old.rowId, old.sign, old.version)));
        return Plans.project(rows, outputs);
    }

    /** Replaces the stored rows. Of those that one version brought, equal ones of opposite signs are left out. */
    void store(Write write, List<Plan> parts) {
        write.transaction().createTable(table);
        write.transaction()
                .insert(
                        table,
                        Plans.select(
                                cancelled(Plans.union(table.columns(), parts), List.of(rowId, version)),
                                table.columns()));
    }

    /** The net change of the stored rows and later ones. */
    ChangedRows followedBy(StreamOffset offset, ChangedRows later) {
        Plan net = Plans.shared(cancelled(Plans.union(pending(offset), signed(later, 0)), List.of(rowId)));
        List<Column> columns = Lists.concat(values, List.of(rowId));
        return new ChangedRows(
                Plans.select(Plans.filter(net, Expressions.isNotTrue(Expressions.isPositive(sign))), columns),
                Plans.select(Plans.filter(net, Expressions.isPositive(sign)), columns),
                values,
                List.of(rowId),
                values,
                rowId);
    }

    private Plan cancelled(Plan rows, List<Column> by) {
        Map<Column, Expression> keys = Plans.identity(by);
        Expressions.exactly(values)
                .forEach(value ->
                        keys.put(value instanceof Column column ? column : new Column("zeros", value.type()), value));
        AggregateCall sum = AggregateCall.of(Accumulator::sum, sign);
        Column balance = new Column("balance", sum.type());
        Map<Column, Expression> outputs = Plans.identity(Lists.concat(values, by));
        outputs.put(sign, Expressions.primitive("CAST", Term.cast(Types.INT64, "$1"), balance));
        return Plans.project(Plans.filter(new Plan.Aggregate(rows, keys, Map.of(balance, sum)), balance), outputs);
    }
}
