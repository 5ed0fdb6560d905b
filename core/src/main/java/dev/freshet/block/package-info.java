/** Rows in typed columns of primitive arrays, which is how they travel in Java. */
@NullMarked
package dev.freshet.block;

import org.jspecify.annotations.NullMarked;
