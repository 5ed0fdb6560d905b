/** The formats Arrow and ArrowStream, through Apache Arrow's library. Nothing else loads that library. */
@NullMarked
package dev.freshet.format.arrow;

import org.jspecify.annotations.NullMarked;
