package dev.freshet.sql.printer;

import dev.freshet.error.Position;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Type;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A syntax tree as indented lines. The nodes are records, so it is read by reflection, and a new kind of node needs nothing here. */
public final class SyntaxOutline {
    private SyntaxOutline() {}

    public static List<String> lines(Query query) {
        List<String> lines = new ArrayList<>();
        add("", "", query, lines);
        return lines;
    }

    private static void add(String indent, String role, @Nullable Object part, List<String> lines) {
        if (part == null || part instanceof Position || part.equals(false)) {
            return;
        }
        if (part instanceof Collection<?> items) {
            items.forEach(item -> add(indent, role, item, lines));
        } else if (part instanceof Map<?, ?> entries) {
            entries.forEach((key, value) -> add(
                    indent,
                    role + key + ": ",
                    Secrets.isSetting(key.toString(), value.toString()) ? Secrets.HIDDEN : value,
                    lines));
        } else if (part instanceof Expr.Literal || part instanceof Expr.Identifier) {
            lines.add(indent + role + part.getClass().getSimpleName() + " " + SqlText.of((Expr) part));
        } else if (part instanceof Record && !(part instanceof Type)) {
            lines.add(indent + role + part.getClass().getSimpleName());
            for (RecordComponent component : part.getClass().getRecordComponents()) {
                add(indent + "  ", component.getName() + ": ", value(component, part), lines);
            }
        } else {
            lines.add(indent + role + part);
        }
    }

    private static @Nullable Object value(RecordComponent component, Object node) {
        try {
            return component.getAccessor().invoke(node);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("The nodes of a syntax tree are public", failure);
        }
    }
}
