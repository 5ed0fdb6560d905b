/** Which views the logged queries would gain from, which views nobody reads, and acting on both. */
@NullMarked
package dev.freshet.advice;

import org.jspecify.annotations.NullMarked;
