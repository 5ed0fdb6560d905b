/** Backing up and restoring some of a server's objects, which may get other names and ids on the way. */
@NullMarked
package dev.freshet.statement.backup;

import org.jspecify.annotations.NullMarked;
