/** Settings, a session's state, and where results go. */
@NullMarked
package dev.freshet.context;

import org.jspecify.annotations.NullMarked;
