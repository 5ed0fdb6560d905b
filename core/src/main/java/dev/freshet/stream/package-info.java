/** Streams: the rows that changed since an offset, their net change, and the offset's moves. */
@NullMarked
package dev.freshet.stream;

import org.jspecify.annotations.NullMarked;
