/** Input and output formats. */
@NullMarked
package dev.freshet.format;

import org.jspecify.annotations.NullMarked;
