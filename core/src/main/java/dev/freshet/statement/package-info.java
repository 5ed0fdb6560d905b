/** What the handlers of statements are given. The handlers are in the folders below. */
@NullMarked
package dev.freshet.statement;

import org.jspecify.annotations.NullMarked;
