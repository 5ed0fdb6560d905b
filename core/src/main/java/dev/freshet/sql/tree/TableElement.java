package dev.freshet.sql.tree;

import java.util.Comparator;
import java.util.List;

/** What a table's list has beside its columns. Names are distinct within each kind. */
public sealed interface TableElement {
    String name();

    /** ClickHouse lists them by their kind, and tools compare the texts. */
    static List<TableElement> byKind(List<TableElement> elements) {
        List<Class<?>> kinds = List.of(SkipIndex.class, Constraint.class, Projection.class);
        return elements.stream()
                .sorted(Comparator.comparing(each -> kinds.indexOf(each.getClass())))
                .toList();
    }

    /** {@code CONSTRAINT name CHECK condition}. */
    record Constraint(String name, Expr condition) implements TableElement {}

    /** {@code INDEX name key TYPE type GRANULARITY n}. It is kept only to be shown, as DuckDB skips blocks by itself. */
    record SkipIndex(String name, Expr key, Expr type, long granularity) implements TableElement {}

    /** {@code PROJECTION name (query)}. The query has no FROM. */
    record Projection(String name, Query.Select query) implements TableElement {}
}
