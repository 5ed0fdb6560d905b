package dev.freshet.sql.tree;

/** {@code CONSTRAINT name CHECK condition}. */
public record Constraint(String name, Expr condition) {}
