package dev.freshet.sql.tree;

/** What a table's list has beside its columns. Names are distinct within each kind. */
public sealed interface TableElement {
    String name();

    /** {@code CONSTRAINT name CHECK condition}. */
    record Constraint(String name, Expr condition) implements TableElement {}

    /** {@code INDEX name key TYPE type GRANULARITY n}. It is kept only to be shown, as DuckDB skips blocks by itself. */
    record SkipIndex(String name, Expr key, Expr type, long granularity) implements TableElement {}

    /** {@code PROJECTION name (query)}. The query has no FROM. */
    record Projection(String name, Query.Select query) implements TableElement {}
}
