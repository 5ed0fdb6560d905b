/** The entry points for reading and writing data, and the list of all formats. */
@NullMarked
package dev.freshet.format;

import org.jspecify.annotations.NullMarked;
