/** Coded errors: the only kind of failure that users see. */
@NullMarked
package dev.freshet.error;

import org.jspecify.annotations.NullMarked;
