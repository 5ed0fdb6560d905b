/** The files of a database's folder, and the room on its disk. */
@NullMarked
package dev.freshet.storage.folder;

import org.jspecify.annotations.NullMarked;
