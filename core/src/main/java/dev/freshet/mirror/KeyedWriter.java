package dev.freshet.mirror;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.connector.source.LogEvent;
import dev.freshet.engine.duckdb.block.ValueSpool;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.view.managed.VersionedSources;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Changes a mirrored table by its key. An updated row keeps its identity, so streams see an update. */
final class KeyedWriter {
    /** Up to so many rows stand in a statement as constants, and so many keys in its condition. */
    private static final int MAX_CONSTANT_ROWS = 1024;

    /** A key of several columns needs a term for each row. */
    private static final int MAX_COMPOSITE_KEYS = 32;

    private final Write write;
    private final TableDefinition table;
    private final TableShape shape;
    private final TableWriter writer;

    /** @param locates lets an index in memory find the rows. The caller must then expect {@code RowLocator.Outdated} */
    KeyedWriter(Write write, TableDefinition table, TableShape shape, boolean locates) {
        this.write = write;
        this.table = table;
        this.shape = shape;
        TableWriter plain = new TableWriter(write, table, VersionedSources.analyzer(write));
        writer = locates ? plain.locating() : plain;
    }

    void apply(NetChanges changes) {
        if (changes.isTruncated()) {
            writer.truncate();
        }
        List<List<Object>> deleted = changes.deleted();
        if (!deleted.isEmpty()) {
            Plan.Scan scan = table.scan();
            requireRemoval(
                    deleted.size(),
                    () -> condition(scan, deleted)
                            .ifPresentOrElse(
                                    condition -> writer.delete(scan, condition),
                                    () -> writer.remove(scan, having(scan, plan(shape.key(shape.fields()), deleted)))));
        }
        List<NetChanges.Row> updated = changes.updated();
        if (!updated.isEmpty()) {
            requireRemoval(updated.size(), () -> update(updated));
        }
        List<NetChanges.Row> inserted = changes.inserted();
        if (!inserted.isEmpty()) {
            append(plan(
                    shape.fields(),
                    inserted.stream().map(row -> Arrays.asList(row.values())).toList()));
        }
    }

    /** Every key in the log must find just one row. Anything else shows that the table has missed a change. */
    private void requireRemoval(int rows, Runnable change) {
        long before = write.state().version(table.id()).removed();
        change.run();
        if (write.state().version(table.id()).removed() - before != rows) {
            throw new OutOfStep(Set.of(table.name().table()), "the log changes a row that the table lacks");
        }
    }

    /** The new values are joined to the old rows. Each comes with its row's old key, and with flags for the values that stay. */
    private void update(List<NetChanges.Row> rows) {
        List<Field> own = shape.fields();
        List<Integer> partly = IntStream.range(0, own.size())
                .filter(column -> rows.stream().anyMatch(row -> LogEvent.UNCHANGED.equals(row.values()[column])))
                .boxed()
                .toList();
        List<Type> types = Stream.concat(
                        Stream.concat(own.stream(), shape.key(own).stream()).map(Field::type),
                        partly.stream().map(column -> Types.BOOL))
                .toList();
        List<List<@Nullable Object>> values = new ArrayList<>(rows.size());
        for (NetChanges.Row row : rows) {
            List<@Nullable Object> all = new ArrayList<>(Arrays.asList(row.values()));
            all.addAll(requireNonNull(row.origin()));
            for (int column : partly) {
                boolean stays = LogEvent.UNCHANGED.equals(all.get(column));
                all.add(stays);
                all.set(column, stays ? Types.defaultValue(types.get(column)) : all.get(column));
            }
            values.add(all);
        }
        Plan changes = plan(
                IntStream.range(0, types.size())
                        .mapToObj(i -> new Field("c" + i, types.get(i)))
                        .toList(),
                values);
        Plan.Scan scan = table.scan();
        int firstFlag = types.size() - partly.size();
        List<Column> keys = changes.columns().subList(own.size(), firstFlag);
        UnaryOperator<Plan> withNewValues = old -> joined(
                scan,
                old,
                changes,
                keys,
                column -> partly.contains(column)
                        ? Expressions.primitive(
                                "kept",
                                Term.of(own.get(column).type(), "CASE WHEN $1 <> 0 THEN $2 ELSE $3 END"),
                                changes.columns().get(firstFlag + partly.indexOf(column)),
                                scan.columns().get(column),
                                changes.columns().get(column))
                        : changes.columns().get(column));
        condition(scan, rows.stream().map(row -> requireNonNull(row.origin())).toList())
                .ifPresentOrElse(
                        condition -> writer.update(scan, condition, withNewValues),
                        () -> writer.replace(scan, having(scan, Plans.select(changes, keys)), withNewValues));
    }

    /** The old rows with all their columns, of which those of the table get new values. */
    private Plan joined(Plan.Scan scan, Plan old, Plan changes, List<Column> keys, IntFunction<Expression> value) {
        Map<Column, Expression> outputs = Plans.identity(old.columns());
        for (int column = 0; column < shape.fields().size(); column++) {
            outputs.put(scan.columns().get(column), value.apply(column));
        }
        return Plans.project(
                new Plan.Join(Plan.Join.Kind.INNER, old, changes, Expressions.sameGroup(key(scan), keys, false)),
                outputs);
    }

    /** The rows have the table's columns. */
    void append(Plan rows) {
        writer.append(writer.stamp(Plans.rename(
                rows, table.scan().columns().subList(0, shape.fields().size()))));
    }

    /** Makes the table's rows these, and changes only those that differ. */
    void replaceAllBy(Plan rows) {
        Plan.Scan scan = table.scan();
        writer.remove(scan, Plans.matching(Plan.Join.Kind.ANTI, scan, key(scan), rows, key(rows)));
        Map<Column, Expression> exact = new LinkedHashMap<>();
        Expressions.exactly(scan.columns().subList(0, shape.fields().size()))
                .forEach(value -> exact.put(new Column("value", value.type()), value));
        Plan present = Plans.project(scan, exact);
        Plan differing = write.transaction()
                .materializeUnlessEmpty(Plans.matching(
                        Plan.Join.Kind.ANTI, rows, Expressions.exactly(rows.columns()), present, present.columns()));
        if (!Plans.isEmpty(differing)) {
            writer.replace(
                    scan,
                    having(scan, Plans.select(differing, key(differing))),
                    old -> joined(scan, old, differing, key(differing), differing.columns()::get));
            append(Plans.matching(Plan.Join.Kind.ANTI, differing, key(differing), scan, key(scan)));
        }
    }

    private List<Column> key(Plan rows) {
        return shape.key(rows.columns());
    }

    private Plan having(Plan.Scan scan, Plan keys) {
        return Plans.matching(Plan.Join.Kind.SEMI, scan, key(scan), keys, keys.columns());
    }

    /** A condition for a few keys, which saves a join and several statements. */
    private Optional<Expression> condition(Plan.Scan scan, List<List<Object>> keys) {
        List<Column> columns = key(scan);
        if (keys.size() > (columns.size() == 1 ? MAX_CONSTANT_ROWS : MAX_COMPOSITE_KEYS)
                || columns.stream()
                        .anyMatch(column -> Types.isContainer(column.type()) || Types.isFloat(column.type()))) {
            return Optional.empty();
        }
        List<List<Expression>> literals = ((Plan.Values) Plans.constants(shape.key(shape.fields()), keys)).rows();
        Expression leading = Expressions.call(
                "in",
                Lists.concat(
                        columns.subList(0, 1),
                        literals.stream().map(key -> key.get(0)).distinct().toList()));
        return Optional.of(
                columns.size() == 1
                        ? leading
                        : Expressions.and(List.of(
                                leading,
                                Expressions.or(literals.stream()
                                        .map(key -> Expressions.sameGroup(columns, key))
                                        .toList()))));
    }

    private Plan plan(List<Field> fields, List<? extends List<?>> rows) {
        if (rows.size() <= MAX_CONSTANT_ROWS) {
            return Plans.constants(fields, rows);
        }
        try (ValueSpool spool = new ValueSpool(write.transaction().spoolFile(), fields)) {
            rows.forEach(row -> spool.add(row.toArray()));
            return spool.finish();
        }
    }
}
