/** Relations that stay in memory: packed columns with versions and indexes. */
@NullMarked
package dev.freshet.engine.memory.arrangement;

import org.jspecify.annotations.NullMarked;
