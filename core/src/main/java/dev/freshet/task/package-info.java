/** Background threads, which sleep until they are woken or a deadline comes. */
@NullMarked
package dev.freshet.task;

import org.jspecify.annotations.NullMarked;
