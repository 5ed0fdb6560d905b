/** Runs simple plans in Java, on rows that are in memory. */
@NullMarked
package dev.freshet.engine.memory;

import org.jspecify.annotations.NullMarked;
