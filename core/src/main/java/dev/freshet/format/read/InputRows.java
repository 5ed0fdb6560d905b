package dev.freshet.format.read;

import static dev.freshet.error.ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.ColumnDefaults;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Maps;
import dev.freshet.error.QueryException;
import dev.freshet.function.cast.CheckedCasts;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows to insert, by the names of the table's columns.
 *
 * @param values has an expression on the plan, of the column's type, for each column that the input gives
 * @param missing has, for a column that some rows leave to its default, the condition under which they do
 * @param checked gives {@link #withoutWrapping()}, and is null if no value was converted in a way that wraps
 */
public record InputRows(
        Plan plan,
        Map<String, Expression> values,
        Map<String, Expression> missing,
        @Nullable Supplier<InputRows> checked) {
    public InputRows(Plan plan, Map<String, Expression> values, Map<String, Expression> missing) {
        this(plan, values, missing, null);
    }

    /** Matches the plan's columns to the wanted ones by position. NULL, where the type cannot hold it, means the default. */
    public static InputRows byPosition(Plan plan, List<Field> wanted) {
        if (plan.columns().size() != wanted.size()) {
            throw new QueryException(
                    NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "The INSERT needs %d columns, but gets %d"
                            .formatted(wanted.size(), plan.columns().size()));
        }
        Map<String, Expression> values = new LinkedHashMap<>();
        Map<String, Expression> missing = new HashMap<>();
        Map<String, Column> sources = new HashMap<>();
        for (int i = 0; i < wanted.size(); i++) {
            Field field = wanted.get(i);
            Column column = plan.columns().get(i);
            sources.put(field.name(), column);
            Expression value = valueOf(plan, column);
            try {
                values.put(field.name(), ColumnDefaults.forStorage(value, field.type()));
            } catch (QueryException failure) {
                throw failure.within("for column " + Quoting.backQuoted(field.name()));
            }
            if (column.type().isNullable() && !field.type().isNullable()) {
                missing.put(field.name(), Expressions.call("isNull", column));
            }
        }
        InputRows rows = new InputRows(plan, values, missing);
        return new InputRows(plan, values, missing, () -> rows.withoutWrapping(sources));
    }

    /** A file's typed value as the column's type, which must have that value. NULL stays NULL. */
    public static Expression converted(Expression value, Field target) {
        try {
            return Expressions.apply("CAST", value, term -> CheckedCasts.to(term, target.type(), target.name()));
        } catch (QueryException failure) {
            throw failure.within("for column " + Quoting.backQuoted(target.name()));
        }
    }

    /** The rows of several inputs, which may give different ones of the wanted columns. */
    public static InputRows union(List<InputRows> inputs, List<Field> wanted) {
        if (inputs.size() == 1) {
            return inputs.get(0);
        }
        Map<String, Expression> values = new LinkedHashMap<>();
        Map<String, Expression> missing = new HashMap<>();
        List<Column> columns = new ArrayList<>();
        for (Field field : wanted) {
            Column value = new Column(field.name(), field.type());
            Column absent = new Column("missing", Types.UINT8);
            values.put(field.name(), value);
            missing.put(field.name(), absent);
            columns.addAll(List.of(value, absent));
        }
        List<Plan> plans = new ArrayList<>();
        for (InputRows input : inputs) {
            List<Expression> own = wanted.stream()
                    .flatMap(field -> Stream.of(input.value(field), input.isMissing(field)))
                    .toList();
            plans.add(Plans.project(input.plan, Maps.zip(columns, own)));
        }
        return new InputRows(Plans.union(columns, plans), values, missing);
    }

    private Expression value(Field column) {
        return values.getOrDefault(column.name(), Expressions.defaultOf(column.type()));
    }

    private Expression isMissing(Field column) {
        return missing.getOrDefault(
                column.name(), values.containsKey(column.name()) ? Expressions.FALSE : Expressions.TRUE);
    }

    /** The rows with these columns, where one that is left out has its type's default. */
    public Plan withTypeDefaults(List<Field> columns) {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        columns.forEach(column -> outputs.put(new Column(column.name(), column.type()), value(column)));
        return Plans.project(plan, outputs);
    }

    /** The rows with those of the columns that they give, and NULL for a missing value, as {@link #byPosition} takes it. */
    public Plan withNullForMissing(List<Field> columns) {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (Field column : columns) {
            if (values.isEmpty() || values.containsKey(column.name())) {
                Expression absent = isMissing(column);
                Expression value =
                        absent.equals(Expressions.FALSE) || !column.type().canBeNull()
                                ? value(column)
                                : Expressions.call(
                                        "if",
                                        absent,
                                        Expressions.defaultOf(column.type().orNull()),
                                        value(column));
                outputs.put(new Column(column.name(), value.type()), value);
            }
        }
        return Plans.project(plan, outputs);
    }

    /** Fits rows that were read before the table was locked to its columns now. */
    public InputRows fittedTo(TableDefinition table) {
        Map<String, Expression> fitted = new LinkedHashMap<>();
        values.forEach((name, value) -> fitted.put(
                name, ColumnDefaults.forStorage(value, table.column(name).type())));
        return new InputRows(plan, fitted, missing, () -> withoutWrapping().fittedTo(table));
    }

    /** The same rows, but an integer that its column cannot hold fails. This is for a table whose types are not the declared ones. */
    public InputRows withoutWrapping() {
        return checked == null ? this : checked.get();
    }

    /** Like {@link #withoutWrapping()}, given the plan's column that each value was converted from. */
    public InputRows withoutWrapping(Map<String, Column> sources) {
        Map<String, Expression> own = new LinkedHashMap<>(values);
        own.replaceAll((name, value) -> {
            Column source = sources.get(name);
            return source != null && CheckedCasts.mayWrap(source.type(), value.type())
                    ? ColumnDefaults.forStorage(converted(source, new Field(name, value.type())), value.type())
                    : value;
        });
        return new InputRows(plan, own, missing);
    }

    /** A constant is converted from its literal, which keeps the digits of 19.99. */
    public static Expression valueOf(Plan plan, Column column) {
        return plan instanceof Plan.Project project
                        && project.outputs().get(column) instanceof Expression.Literal literal
                ? literal
                : column;
    }

    /** The rows with all the table's stored columns, in their order. */
    public Plan complete(TableDefinition table, Analyzer analyzer) {
        // Defaults refer to the converted values, which are named first so that no conversion is repeated.
        Map<Column, Expression> named = new LinkedHashMap<>();
        Map<String, Expression> all = name(values, named);
        Map<Column, Expression> drawn = new LinkedHashMap<>();
        ColumnDefaults.complete(analyzer, table, all, name(missing, named), value -> {
            Column column = new Column("drawn", value.type());
            drawn.put(column, value);
            return column;
        });
        Plan rows = Plans.extendInTurn(Plans.project(plan, named), drawn);
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        table.storedColumns()
                .forEach(column ->
                        outputs.put(new Column(column.name(), column.type()), requireNonNull(all.get(column.name()))));
        return Plans.project(rows, outputs);
    }

    private static Map<String, Expression> name(Map<String, Expression> expressions, Map<Column, Expression> named) {
        Map<String, Expression> columns = new HashMap<>();
        expressions.forEach((name, value) -> {
            Column column = new Column(name, value.type());
            named.put(column, value);
            columns.put(name, column);
        });
        return columns;
    }
}
