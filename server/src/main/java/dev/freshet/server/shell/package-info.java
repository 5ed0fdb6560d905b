/** Runs scripts and the interactive prompt, in this process or on a server. */
@NullMarked
package dev.freshet.server.shell;

import org.jspecify.annotations.NullMarked;
