/** Prints a syntax tree as ClickHouse's SQL, for SHOW CREATE, column names and logs. */
@NullMarked
package dev.freshet.sql.printer;

import org.jspecify.annotations.NullMarked;
