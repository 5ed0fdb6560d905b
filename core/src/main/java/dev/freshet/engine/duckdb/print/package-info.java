/** Prints plans and expressions as DuckDB's SQL. */
@NullMarked
package dev.freshet.engine.duckdb.print;

import org.jspecify.annotations.NullMarked;
