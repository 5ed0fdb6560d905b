/** ClickHouse's SQL as a syntax tree, which knows nothing of the tables and functions that exist. */
@NullMarked
package dev.freshet.sql.tree;

import org.jspecify.annotations.NullMarked;
