/** Reads PostgreSQL's tables, and follows its write-ahead log. */
@NullMarked
package dev.freshet.mirrors.postgres;

import org.jspecify.annotations.NullMarked;
