/** The command line: {@code freshet local}, {@code server} and {@code client}. */
@NullMarked
package dev.freshet.server;

import org.jspecify.annotations.NullMarked;
