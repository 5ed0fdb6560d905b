/** A quick way to run the regular expressions that most queries have. RE2 in DuckDB runs all others, and defines what they mean. */
@NullMarked
package dev.freshet.function.regex;

import org.jspecify.annotations.NullMarked;
