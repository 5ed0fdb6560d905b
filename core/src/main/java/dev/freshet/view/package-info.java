/** Managed views at run time: compiling, reading and refreshing them. */
@NullMarked
package dev.freshet.view;

import org.jspecify.annotations.NullMarked;
