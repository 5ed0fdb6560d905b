package dev.freshet.sql;

/** {@code CONSTRAINT name CHECK condition}. */
public record Constraint(String name, Expr condition) {}
