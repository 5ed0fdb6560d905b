/** ClickHouse's native protocol. */
@NullMarked
package dev.freshet.server.tcp;

import org.jspecify.annotations.NullMarked;
