/** The built-in tables of the database {@code system}. */
@NullMarked
package dev.freshet.system.tables;

import org.jspecify.annotations.NullMarked;
