/** Parses ClickHouse's SQL into a syntax tree, with a class for each kind of statement or clause. */
@NullMarked
package dev.freshet.sql.parser;

import org.jspecify.annotations.NullMarked;
