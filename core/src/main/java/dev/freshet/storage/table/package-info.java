/** The one path by which a table changes, and the history that it keeps for its consumers. */
@NullMarked
package dev.freshet.storage.table;

import org.jspecify.annotations.NullMarked;
