/** Triggered views, which run on each inserted block. */
@NullMarked
package dev.freshet.view.triggered;

import org.jspecify.annotations.NullMarked;
