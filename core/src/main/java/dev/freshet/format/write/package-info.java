/** Writes results, with one class for each family of formats. */
@NullMarked
package dev.freshet.format.write;

import org.jspecify.annotations.NullMarked;
