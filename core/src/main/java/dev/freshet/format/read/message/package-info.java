/** Reads the rows of many small messages, each of which may be broken on its own. */
@NullMarked
package dev.freshet.format.read.message;

import org.jspecify.annotations.NullMarked;
