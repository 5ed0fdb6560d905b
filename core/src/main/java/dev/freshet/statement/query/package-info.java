/** The handlers of statements that only read. */
@NullMarked
package dev.freshet.statement.query;

import org.jspecify.annotations.NullMarked;
