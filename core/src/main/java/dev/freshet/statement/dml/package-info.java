/** The handlers of statements that change rows. */
@NullMarked
package dev.freshet.statement.dml;

import org.jspecify.annotations.NullMarked;
