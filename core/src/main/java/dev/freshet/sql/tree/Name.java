package dev.freshet.sql.tree;

import dev.freshet.error.Position;
import org.jspecify.annotations.Nullable;

/** The name of a table or view as written: the database may be left out. */
public record Name(@Nullable String database, String table, Position position) {}
