/** Runs plans on DuckDB, and owns its connections, transactions and errors. */
@NullMarked
package dev.freshet.engine.duckdb;

import org.jspecify.annotations.NullMarked;
