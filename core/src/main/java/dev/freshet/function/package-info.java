/** Functions as data: each one's type rule, DuckDB spelling and stability, in a file for each family. */
@NullMarked
package dev.freshet.function;

import org.jspecify.annotations.NullMarked;
