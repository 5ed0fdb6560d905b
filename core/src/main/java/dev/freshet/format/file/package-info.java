/** Finds, opens and decompresses the files that statements may use. */
@NullMarked
package dev.freshet.format.file;

import org.jspecify.annotations.NullMarked;
