/** Where backups lie, how one is written and checked, and how an empty database is filled from one. */
@NullMarked
package dev.freshet.storage.backup;

import org.jspecify.annotations.NullMarked;
