/** How merging engines combine the values of one column. */
@NullMarked
package dev.freshet.analyze.merge;

import org.jspecify.annotations.NullMarked;
