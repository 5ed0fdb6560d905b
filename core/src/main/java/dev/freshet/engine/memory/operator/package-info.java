/** The relational operators of the memory engine. */
@NullMarked
package dev.freshet.engine.memory.operator;

import org.jspecify.annotations.NullMarked;
