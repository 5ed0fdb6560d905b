/** The plans of views that keep expired rows, and the layout of the accumulators into which those rows are folded. */
@NullMarked
package dev.freshet.analyze.expired;

import org.jspecify.annotations.NullMarked;
