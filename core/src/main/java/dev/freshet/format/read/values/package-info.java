/** Reads the rows of INSERT .. VALUES. */
@NullMarked
package dev.freshet.format.read.values;

import org.jspecify.annotations.NullMarked;
