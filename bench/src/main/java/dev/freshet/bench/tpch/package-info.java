/** TPC-H's data and queries, kept as managed views. */
@NullMarked
package dev.freshet.bench.tpch;

import org.jspecify.annotations.NullMarked;
