/** The few operations on lists and ordered maps that the JDK lacks. */
@NullMarked
package dev.freshet.collect;

import org.jspecify.annotations.NullMarked;
