/** The command line: {@code freshet local} and {@code freshet server}. */
@NullMarked
package dev.freshet.server;

import org.jspecify.annotations.NullMarked;
