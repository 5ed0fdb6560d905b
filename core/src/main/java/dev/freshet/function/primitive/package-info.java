/** The tree of primitive operations in which every function's meaning is written. */
@NullMarked
package dev.freshet.function.primitive;

import org.jspecify.annotations.NullMarked;
