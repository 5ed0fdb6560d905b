/** Functions of integers, and random values. */
@NullMarked
package dev.freshet.function.number;

import org.jspecify.annotations.NullMarked;
