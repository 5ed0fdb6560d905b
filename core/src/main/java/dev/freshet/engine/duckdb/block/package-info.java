/** Hands blocks of rows to DuckDB through a table function. */
@NullMarked
package dev.freshet.engine.duckdb.block;

import org.jspecify.annotations.NullMarked;
