/** Functions that edit, compare, encode and display strings. */
@NullMarked
package dev.freshet.function.text;

import org.jspecify.annotations.NullMarked;
