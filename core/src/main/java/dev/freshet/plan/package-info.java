/** Typed relational algebra: sealed and immutable, with columns known by identity. */
@NullMarked
package dev.freshet.plan;

import org.jspecify.annotations.NullMarked;
