/** Immutable definitions of tables and views, and how far each has come. */
@NullMarked
package dev.freshet.catalog;

import org.jspecify.annotations.NullMarked;
