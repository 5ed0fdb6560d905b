/** The memory engine's working form of rows, in which every value is a long and columns are computed only when they are used. */
@NullMarked
package dev.freshet.engine.memory.vector;

import org.jspecify.annotations.NullMarked;
