/** Other plans for an aggregate, which DuckDB runs more quickly or in less memory. */
@NullMarked
package dev.freshet.engine.duckdb.aggregate;

import org.jspecify.annotations.NullMarked;
