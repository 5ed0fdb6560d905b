/** From a query to its rows: reading views, rewriting, and the choice between memory and DuckDB. */
@NullMarked
package dev.freshet.query;

import org.jspecify.annotations.NullMarked;
