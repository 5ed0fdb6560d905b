/** Comparing what a view stores with what its query gives. */
@NullMarked
package dev.freshet.view.check;

import org.jspecify.annotations.NullMarked;
