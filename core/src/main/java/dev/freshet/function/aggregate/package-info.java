/** The declarations of aggregate and window functions, in a file for each family. */
@NullMarked
package dev.freshet.function.aggregate;

import org.jspecify.annotations.NullMarked;
