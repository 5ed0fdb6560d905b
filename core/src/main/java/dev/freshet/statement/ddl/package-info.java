/** The handlers of statements that define databases, tables and streams. */
@NullMarked
package dev.freshet.statement.ddl;

import org.jspecify.annotations.NullMarked;
