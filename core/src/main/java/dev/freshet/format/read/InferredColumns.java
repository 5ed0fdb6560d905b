package dev.freshet.format.read;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The columns of {@code file()} whose types were inferred. One that an INSERT .. SELECT stores unchanged is read again as
 * the table's type, so that it loses nothing to the inferred one and a bad value's error has its line.
 */
public final class InferredColumns {
    private record Carried(Plan plan, Column column) {}

    private final Map<Column, Function<Type, Expression>> readers = new HashMap<>();

    /**
     * Projects the values as the columns of a file.
     *
     * @param reader gives the value at an index as another type, on the same input
     */
    public Plan over(
            Plan input,
            List<Field> fields,
            List<? extends Expression> values,
            BiFunction<Integer, Type, Expression> reader) {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (Field field : fields) {
            int index = outputs.size();
            Column column = new Column(field.name(), field.type());
            outputs.put(column, values.get(index));
            readers.put(column, type -> reader.apply(index, type));
        }
        return new Plan.Project(input, outputs);
    }

    /** The rows of a file that declares its types. */
    public Plan declared(InputRows rows, List<Field> columns) {
        Plan plan = rows.withTypeDefaults(columns);
        return over(
                plan,
                columns,
                plan.columns(),
                (i, type) -> InputRows.converted(
                        plan.columns().get(i), new Field(columns.get(i).name(), type)));
    }

    public Plan retype(Plan query, List<Field> wanted) {
        if (readers.isEmpty() || query.columns().size() != wanted.size()) {
            return query;
        }
        Plan plan = query;
        List<Column> columns = new ArrayList<>(query.columns());
        for (int i = 0; i < columns.size(); i++) {
            Optional<Carried> carried =
                    carry(plan, columns.get(i), wanted.get(i).type());
            if (carried.isPresent()) {
                plan = carried.get().plan();
                columns.set(i, carried.get().column());
            }
        }
        return Plans.select(plan, columns);
    }

    private Optional<Carried> carry(Plan plan, Column column, Type type) {
        if (plan instanceof Plan.Project project) {
            Expression value = project.outputs().get(column);
            Function<Type, Expression> reader = readers.get(column);
            if (reader != null && !column.equals(value)) {
                return Optional.of(extend(project, project.input(), reader.apply(type)));
            }
            return value instanceof Column inner
                    ? carry(project.input(), inner, type).map(below -> extend(project, below.plan(), below.column()))
                    : Optional.empty();
        }
        if (plan instanceof Plan.Filter || plan instanceof Plan.Sort || plan instanceof Plan.Limit) {
            Plan.Unary node = (Plan.Unary) plan;
            return carry(node.input(), column, type)
                    .map(below -> new Carried(node.withInput(below.plan()), below.column()));
        }
        return Optional.empty();
    }

    private static Carried extend(Plan.Project project, Plan input, Expression value) {
        Column column = new Column("retyped", value.type());
        Map<Column, Expression> outputs = new LinkedHashMap<>(project.outputs());
        outputs.put(column, value);
        return new Carried(new Plan.Project(input, outputs), column);
    }
}
