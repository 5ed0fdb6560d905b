package dev.freshet.statement.backup;

import static java.util.Objects.requireNonNull;

import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Statement;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rewrites syntax trees. It goes by the records' components, so that no clause can be overlooked, nor one that is added later. */
final class Trees {
    private Trees() {}

    static Statement rewrite(Statement statement, UnaryOperator<Object> rule) {
        return rewrite(statement, rule, (old, next) -> next);
    }

    /**
     * @param rule gets each node after its children, and returns one of the same kind. It gets no name that is part of a FROM's table.
     * @param mend gets each node that has changed, as it was and as it is
     */
    static Statement rewrite(Statement statement, UnaryOperator<Object> rule, BinaryOperator<Object> mend) {
        return (Statement) requireNonNull(visit(statement, rule, mend));
    }

    private static @Nullable Object visit(
            @Nullable Object node, UnaryOperator<Object> rule, BinaryOperator<Object> mend) {
        if (node instanceof List<?> list) {
            List<@Nullable Object> items = new ArrayList<>();
            list.forEach(item -> items.add(visit(item, rule, mend)));
            return items.equals(list) ? list : Collections.unmodifiableList(items);
        }
        if (node instanceof Map<?, ?> map) {
            Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
            map.forEach((key, value) -> entries.put(key, visit(value, rule, mend)));
            return entries.equals(map) ? map : Collections.unmodifiableMap(entries);
        }
        if (!(node instanceof Record parent) || !node.getClass().getPackage().equals(Statement.class.getPackage())) {
            return node;
        }
        Object next = rule.apply(
                parent instanceof From.Table ? parent : rebuilt(parent, (name, child) -> visit(child, rule, mend)));
        return next.equals(node) ? node : mend.apply(node, next);
    }

    static Record with(Record node, String component, Object value) {
        return rebuilt(node, (name, child) -> name.equals(component) ? value : child);
    }

    private interface Change {
        @Nullable
        Object of(String component, @Nullable Object child);
    }

    private static Record rebuilt(Record node, Change change) {
        RecordComponent[] components = node.getClass().getRecordComponents();
        try {
            List<@Nullable Object> children = new ArrayList<>();
            for (RecordComponent component : components) {
                children.add(
                        change.of(component.getName(), component.getAccessor().invoke(node)));
            }
            return node.getClass()
                    .getConstructor(
                            Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new))
                    .newInstance(children.toArray());
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("Cannot copy a " + node.getClass().getSimpleName(), failure);
        }
    }
}
