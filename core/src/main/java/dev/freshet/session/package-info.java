/** An open database put together from its parts, and the way of a statement to its handler. */
@NullMarked
package dev.freshet.session;

import org.jspecify.annotations.NullMarked;
