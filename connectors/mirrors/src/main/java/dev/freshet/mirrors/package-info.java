/** What the sources for PostgreSQL and for MySQL share. */
@NullMarked
package dev.freshet.mirrors;

import org.jspecify.annotations.NullMarked;
