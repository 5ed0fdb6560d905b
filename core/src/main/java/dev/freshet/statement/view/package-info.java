/** The statements on views, with a handler for each kind of view. */
@NullMarked
package dev.freshet.statement.view;

import org.jspecify.annotations.NullMarked;
