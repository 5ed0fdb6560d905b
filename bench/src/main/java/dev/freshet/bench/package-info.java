/** Races Freshet against real ClickHouse. It knows both only as processes that answer SQL over HTTP. */
@NullMarked
package dev.freshet.bench;

import org.jspecify.annotations.NullMarked;
