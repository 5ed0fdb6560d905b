/** Reads CSV, TabSeparated, JSON and the other text formats, and infers their columns. */
@NullMarked
package dev.freshet.format.read.text;

import org.jspecify.annotations.NullMarked;
