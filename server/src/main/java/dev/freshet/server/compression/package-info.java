/** Compresses and decompresses bodies, by HTTP's encodings or in ClickHouse's frames. */
@NullMarked
package dev.freshet.server.compression;

import org.jspecify.annotations.NullMarked;
