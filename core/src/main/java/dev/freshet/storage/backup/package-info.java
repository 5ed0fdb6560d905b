/** Writing a backup, and filling a database from one. */
@NullMarked
package dev.freshet.storage.backup;

import org.jspecify.annotations.NullMarked;
