/** The functions of dates and times. */
@NullMarked
package dev.freshet.function.time;

import org.jspecify.annotations.NullMarked;
