/** The database folder: snapshots, commits, locks, the stored catalog, and the one path by which tables change. */
@NullMarked
package dev.freshet.storage;

import org.jspecify.annotations.NullMarked;
