/** The workloads that Freshet and ClickHouse both run. */
@NullMarked
package dev.freshet.bench.race;

import org.jspecify.annotations.NullMarked;
