/** DuckDB: plans printed as its SQL, connections, transactions and cancellation. */
@NullMarked
package dev.freshet.engine;

import org.jspecify.annotations.NullMarked;
