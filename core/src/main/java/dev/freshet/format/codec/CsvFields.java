package dev.freshet.format.codec;

import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** In CSV, each part of a tuple is a field of its own. */
public final class CsvFields {
    private CsvFields() {}

    public static List<Field> of(List<Field> columns) {
        List<Field> fields = new ArrayList<>();
        columns.forEach(column -> add(column.name(), column.type(), fields));
        return fields;
    }

    private static void add(String name, Type type, List<Field> fields) {
        if (type.base() instanceof Type.Tuple tuple && !tuple.fields().isEmpty()) {
            for (int i = 0; i < tuple.fields().size(); i++) {
                String part = tuple.names().isEmpty()
                        ? String.valueOf(i + 1)
                        : tuple.names().get(i);
                add(name + "." + part, tuple.fields().get(i), fields);
            }
        } else {
            fields.add(new Field(name, type));
        }
    }

    /** A column's value from its fields. The function is called for each in turn. */
    public static Expression assemble(Type type, Function<Type, Expression> nextField) {
        if (!(type.base() instanceof Type.Tuple tuple) || tuple.fields().isEmpty()) {
            return nextField.apply(type);
        }
        List<Expression> parts = new ArrayList<>();
        tuple.fields().forEach(part -> parts.add(assemble(part, nextField)));
        return Expressions.cast(Expressions.call("tuple", parts), type);
    }
}
