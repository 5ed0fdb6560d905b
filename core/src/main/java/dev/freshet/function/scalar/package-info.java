/** The declarations of scalar functions, in a file for each family. */
@NullMarked
package dev.freshet.function.scalar;

import org.jspecify.annotations.NullMarked;
