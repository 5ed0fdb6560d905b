/** Queries that no view answers, and single functions, against ClickHouse. */
@NullMarked
package dev.freshet.bench.scan;

import org.jspecify.annotations.NullMarked;
