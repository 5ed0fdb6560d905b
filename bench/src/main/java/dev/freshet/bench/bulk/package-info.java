/** Rows in and out in bulk, and the memory that they take. */
@NullMarked
package dev.freshet.bench.bulk;

import org.jspecify.annotations.NullMarked;
