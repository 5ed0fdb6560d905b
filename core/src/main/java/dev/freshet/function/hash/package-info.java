/** The hash functions, bit for bit as ClickHouse has them, since their values are in sorting and sampling keys. */
@NullMarked
package dev.freshet.function.hash;

import org.jspecify.annotations.NullMarked;
