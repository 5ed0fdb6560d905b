/** The engine that runs plans in Java, on rows that are in memory. What it cannot do exactly as DuckDB would, it declines. */
@NullMarked
package dev.freshet.engine.memory;

import org.jspecify.annotations.NullMarked;
