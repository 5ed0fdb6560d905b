/** Evaluates primitive trees on vectors, by DuckDB's rules. */
@NullMarked
package dev.freshet.engine.memory.scalar;

import org.jspecify.annotations.NullMarked;
