/** The tables of the database {@code system}. */
@NullMarked
package dev.freshet.system;

import org.jspecify.annotations.NullMarked;
