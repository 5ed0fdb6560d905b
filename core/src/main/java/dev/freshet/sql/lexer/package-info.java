/** Cuts SQL text into tokens, and knows how keywords, numbers and quoted text are written. */
@NullMarked
package dev.freshet.sql.lexer;

import org.jspecify.annotations.NullMarked;
