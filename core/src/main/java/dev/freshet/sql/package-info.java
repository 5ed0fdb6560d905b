/** ClickHouse's SQL as text and as a syntax tree. Nothing here knows which tables or functions exist. */
@NullMarked
package dev.freshet.sql;

import org.jspecify.annotations.NullMarked;
