/** Expressions that follow from a table's definition: its TTL and its partitions. */
@NullMarked
package dev.freshet.analyze.table;

import org.jspecify.annotations.NullMarked;
