/** Conversions between ClickHouse's types, and between their values and DuckDB's. */
@NullMarked
package dev.freshet.function.cast;

import org.jspecify.annotations.NullMarked;
