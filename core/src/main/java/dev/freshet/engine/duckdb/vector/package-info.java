/** The memory of DuckDB's vectors, read and written a column at a time. */
@NullMarked
package dev.freshet.engine.duckdb.vector;

import org.jspecify.annotations.NullMarked;
