/** One small handler for each statement. */
@NullMarked
package dev.freshet.statement;

import org.jspecify.annotations.NullMarked;
